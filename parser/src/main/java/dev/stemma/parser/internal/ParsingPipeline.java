package dev.stemma.parser.internal;

import dev.stemma.parser.Entry;
import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.ConlluFormat;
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
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a stream of entries into pieces for a {@link Runner}, which hands them on parsed, in order
 * and in bounded memory. The caller's thread reads, tokenizes and writes. Beside a GPU, all cores
 * tokenize.
 */
public final class ParsingPipeline implements AutoCloseable {
  /** Beside a GPU, entries are tokenized together once they have about so many characters. */
  private static final int CHARS_AT_ONCE = 1 << 16;

  /** Comments and MISC take memory too, though the encoder never sees them. */
  private static final int CHARS_PER_PIECE = 1_024;

  /** An entry, cut into pieces if it is a sentence. */
  record Prepared(Entry entry, @Nullable Example example, Annotator annotator, int cost) {}

  private final Annotators annotators;
  private final LanguageChoice languages;
  private final Decoding decoding;
  private final Runner<Prepared, Entry>.Feed feed;
  private final List<Entry> unprepared = new ArrayList<>();
  private long unpreparedChars;

  /** The output is called on the thread that calls {@link #add} and {@link #drain}. */
  public ParsingPipeline(
      Annotators annotators, LanguageChoice languages, Decoding decoding, Consumer<Entry> output) {
    this.annotators = annotators;
    this.languages = languages;
    Annotator annotator = annotators.first();
    this.decoding = decoding;
    this.feed =
        annotator
            .runners()
            .computeIfAbsent(
                decoding,
                _ ->
                    new Runner<>(
                        annotator.device(), Prepared::cost, batch -> parse(decoding, batch)))
            .open(output);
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
    if (!annotators.first().device().traits().asynchronous()) {
      feed.add(prepare(entry));
      return;
    }
    unprepared.add(entry);
    unpreparedChars += leastChars(entry);
    if (unpreparedChars > CHARS_AT_ONCE) {
      addUnprepared();
    }
  }

  private Prepared prepare(Entry entry) {
    Annotator annotator = annotators.first();
    Example example = null;
    if (entry instanceof Sentence sentence) {
      Language language = languages.of(sentence);
      annotator = annotators.of(language);
      example = annotator.prepare(language.mark(sentence), decoding);
    }
    int pieces =
        example == null ? 1 : Math.max(example.sentence().words().size() + 2, example.pieces());
    return new Prepared(entry, example, annotator, pieces + (int) (chars(entry) / CHARS_PER_PIECE));
  }

  private void addUnprepared() {
    List<Entry> taken = List.copyOf(unprepared);
    unprepared.clear();
    unpreparedChars = 0;
    if (!taken.isEmpty()) {
      taken.parallelStream().map(this::prepare).toList().forEach(feed::add);
    }
  }

  /** Delivers all that has been added. */
  public void drain() {
    addUnprepared();
    feed.flush();
  }

  /** Stops the work under way, and drops what has not been delivered. */
  @Override
  public void close() {
    feed.close();
  }

  private static List<Entry> parse(Decoding decoding, List<Prepared> batch) {
    IdentityHashMap<Annotator, List<Example>> examples = new IdentityHashMap<>();
    batch.stream()
        .filter(p -> p.example != null)
        .forEach(p -> examples.computeIfAbsent(p.annotator, _ -> new ArrayList<>()).add(p.example));
    IdentityHashMap<Annotator, Iterator<Sentence>> parsed = new IdentityHashMap<>();
    examples.forEach((by, own) -> parsed.put(by, by.annotate(own, decoding).iterator()));
    return batch.stream()
        .map(
            p ->
                p.example == null
                    ? p.entry
                    : Objects.requireNonNull(parsed.get(p.annotator)).next())
        .toList();
  }

  /** Quicker than {@link #chars}, and never 0. */
  private static long leastChars(Entry entry) {
    if (entry instanceof Rejected rejected) {
      return 1L + rejected.lines().length();
    }
    Sentence sentence = entry.sentence();
    return sentence.comments().stream().mapToLong(String::length).sum()
        + sentence.words().stream()
            .mapToLong(word -> 1L + word.form().length() + word.misc().length())
            .sum();
  }

  private static long chars(Entry entry) {
    if (entry instanceof Rejected rejected) {
      return rejected.lines().length();
    }
    long[] chars = {0};
    ConlluFormat.writePlain(entry.sentence(), text -> chars[0] += text.length());
    return chars[0];
  }
}
