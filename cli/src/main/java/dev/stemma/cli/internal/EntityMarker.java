package dev.stemma.cli.internal;

import dev.stemma.parser.Entry;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SentenceWriter;
import dev.stemma.parser.Word;
import dev.stemma.transformer.task.TokenClassifier;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Puts a tagger's tags into MISC, as {@code NER=B-PER}, while sentences pass on their way out. */
final class EntityMarker implements SentenceWriter {
  private static final String KEY = "NER";
  private static final int WORDS_AT_ONCE = 8_192;

  private final TokenClassifier tagger;
  private final SentenceWriter out;
  private final List<Sentence> waiting = new ArrayList<>();
  private int words;

  /** It closes the tagger, and leaves {@code out} open. */
  EntityMarker(TokenClassifier tagger, SentenceWriter out) {
    this.tagger = tagger;
    this.out = out;
  }

  @Override
  public void write(Entry entry) {
    if (entry instanceof Sentence sentence) {
      waiting.add(sentence);
      words += sentence.words().size();
      if (words >= WORDS_AT_ONCE) {
        passOn();
      }
    } else {
      passOn();
      out.write(entry);
    }
  }

  @Override
  public void flush() {
    passOn();
    out.flush();
  }

  @Override
  public void finish() {
    passOn();
    out.finish();
  }

  /** After bad input, a stream still gets all that came before it. */
  @Override
  public void close() {
    try (tagger) {
      passOn();
    }
  }

  private void passOn() {
    List<Sentence> sentences = List.copyOf(waiting);
    waiting.clear();
    words = 0;
    List<List<String>> tags = tagger.tagAll(sentences.stream().map(Sentence::forms).toList());
    for (int s = 0; s < sentences.size(); s++) {
      Iterator<String> own = tags.get(s).iterator();
      List<Word> marked = new ArrayList<>();
      for (Word word : sentences.get(s).words()) {
        String tag = own.next();
        marked.add(tag.equals("O") ? word.withoutMisc(KEY) : word.withMisc(KEY, tag));
      }
      out.write(sentences.get(s).withWords(marked));
    }
  }
}
