package dev.stemma.parser.internal;

import dev.stemma.parser.EmptyNode;
import dev.stemma.parser.Entry;
import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SentenceWriter;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.language.Language;
import dev.stemma.parser.internal.language.LanguageChoice;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.Example;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.tensor.Runner;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;

/**
 * Gives a stream of entries to a {@link Runner}, which hands them on parsed, in order and in
 * bounded memory. A batch's thread does all its work, from tokenizing to formatting. The caller's
 * only guesses sizes, and writes.
 */
public final class ParsingPipeline implements AutoCloseable {
  /** A word is one piece, and about one more for each so many characters. */
  private static final int CHARS_PER_FURTHER_PIECE = 16;

  /** Comments and MISC take memory too, though the encoder never sees them. */
  private static final int CHARS_PER_PIECE = 1_024;

  /** A larger entry is not formatted ahead, which would hold it twice. */
  private static final int MOST_PIECES_FORMATTED = 512;

  /** An entry of one call. Calls may share a batch. */
  record Job(Entry entry, int pieces, ParsingPipeline call) {}

  private final Annotators annotators;
  private final LanguageChoice languages;
  private final SentenceWriter output;
  private final Runner<Job, Runnable>.Feed feed;

  /** The output is written on the thread that calls {@link #add} and {@link #drain}. */
  public ParsingPipeline(
      Annotators annotators, LanguageChoice languages, Decoding decoding, SentenceWriter output) {
    this.annotators = annotators;
    this.languages = languages;
    this.output = output;
    Annotator annotator = annotators.first();
    this.feed =
        annotator
            .runners()
            .computeIfAbsent(
                decoding,
                _ -> new Runner<>(annotator.device(), Job::pieces, batch -> parse(decoding, batch)))
            .open(Runnable::run);
  }

  public static List<Sentence> parseAll(
      ParserModel model, Decoding decoding, List<Sentence> sentences) {
    return parseAll(new Annotator(null, model, null), decoding, sentences);
  }

  public static List<Sentence> parseAll(
      Annotator annotator, Decoding decoding, List<Sentence> sentences) {
    return parseAll(new Annotators(annotator), LanguageChoice.by(null), decoding, sentences);
  }

  public static List<Sentence> parseAll(
      Annotators annotators,
      LanguageChoice languages,
      Decoding decoding,
      List<Sentence> sentences) {
    List<Sentence> parsed = new ArrayList<>();
    try (var pipeline =
        new ParsingPipeline(annotators, languages, decoding, e -> parsed.add(e.sentence()))) {
      sentences.forEach(pipeline::add);
      pipeline.drain();
    }
    return parsed;
  }

  public void add(Entry entry) {
    feed.add(new Job(entry, guessPieces(entry), this));
  }

  /** Delivers all that has been added. */
  public void drain() {
    feed.flush();
  }

  /** Stops the work under way, and drops what has not been delivered. */
  @Override
  public void close() {
    feed.close();
  }

  /** Gives what writes each entry. */
  private static List<Runnable> parse(Decoding decoding, List<Job> batch) {
    Annotator[] chosen = new Annotator[batch.size()];
    IdentityHashMap<Annotator, List<Example>> examples = new IdentityHashMap<>();
    for (int i = 0; i < chosen.length; i++) {
      Job job = batch.get(i);
      if (job.entry instanceof Sentence sentence) {
        Language language = job.call.languages.of(sentence);
        chosen[i] = job.call.annotators.of(language);
        examples
            .computeIfAbsent(chosen[i], _ -> new ArrayList<>())
            .add(chosen[i].prepare(language.mark(sentence), decoding));
      }
    }
    IdentityHashMap<Annotator, Iterator<Sentence>> parsed = new IdentityHashMap<>();
    examples.forEach((by, own) -> parsed.put(by, by.annotate(own, decoding).iterator()));
    List<Runnable> writes = new ArrayList<>();
    for (int i = 0; i < chosen.length; i++) {
      Job job = batch.get(i);
      Iterator<Sentence> results = parsed.get(chosen[i]);
      Entry result = results == null ? job.entry : results.next();
      SentenceWriter output = job.call.output;
      writes.add(
          job.pieces > MOST_PIECES_FORMATTED ? () -> output.write(result) : output.prepare(result));
    }
    return writes;
  }

  private static int guessPieces(Entry entry) {
    if (entry instanceof Rejected rejected) {
      return 1 + rejected.lines().length() / CHARS_PER_PIECE;
    }
    Sentence sentence = entry.sentence();
    long letters = 0;
    long chars = 0;
    for (Word w : sentence.words()) {
      letters += Math.min(w.form().length(), 20 * CHARS_PER_FURTHER_PIECE);
      chars += length(w.form(), w.lemma(), w.upos(), w.xpos());
      chars += length(w.features(), w.relation(), w.dependencies(), w.misc());
    }
    for (String comment : sentence.comments()) {
      chars += comment.length();
    }
    for (MultiwordToken token : sentence.multiwordTokens()) {
      chars += length(token.form(), token.features(), token.misc(), "");
    }
    for (EmptyNode n : sentence.emptyNodes()) {
      chars += length(n.form(), n.lemma(), n.upos(), n.xpos());
      chars += length(n.features(), n.dependencies(), n.misc(), "");
    }
    return (int)
        (sentence.words().size() + 2 + letters / CHARS_PER_FURTHER_PIECE + chars / CHARS_PER_PIECE);
  }

  private static long length(String a, String b, String c, String d) {
    return (long) a.length() + b.length() + c.length() + d.length();
  }
}
