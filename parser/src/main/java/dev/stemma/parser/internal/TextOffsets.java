package dev.stemma.parser.internal;

import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Span;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.io.Item;
import dev.stemma.parser.internal.segment.Misc;
import it.unimi.dsi.fastutil.longs.LongArrayFIFOQueue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;

/**
 * The segmenter counts UTF-16 units through an input. By those, this finds the sentence that starts
 * each row of a table, and counts anew from there, in code points if they are asked for.
 */
final class TextOffsets {
  private static final String KEY = "TokenRange";

  private final boolean kept;
  private final boolean inCodePoints;
  private final Queue<Item.Document> documents = new ArrayDeque<>();
  private final LongArrayFIFOQueue lowSurrogates = new LongArrayFIFOQueue();

  /** What is taken off the offsets from here on. */
  private long shift;

  TextOffsets(boolean kept, boolean inCodePoints) {
    this.kept = kept;
    this.inCodePoints = inCodePoints;
  }

  void see(Item item) {
    if (item instanceof Item.Document document) {
      documents.add(document);
    } else if (kept && inCodePoints && item instanceof Item.Text text) {
      for (int i = 0; i < text.text().length(); i++) {
        if (Character.isLowSurrogate(text.text().charAt(i))) {
          lowSurrogates.enqueue(text.offset() + i);
        }
      }
    }
  }

  /** Takes the sentences in order. */
  Sentence place(Sentence sentence) {
    List<SurfaceToken> tokens = SurfaceToken.of(sentence);
    Item.Document started = null;
    while (!documents.isEmpty()
        && documents.element().offset() <= span(tokens.getFirst()).start()) {
      started = documents.remove();
      counted(started.offset());
      shift = started.offset();
    }
    List<Word> words = new ArrayList<>();
    List<MultiwordToken> ranges = new ArrayList<>();
    Iterator<MultiwordToken> old = sentence.multiwordTokens().iterator();
    for (SurfaceToken token : tokens) {
      if (token.words().size() == 1) {
        words.add(moved(token.words().getFirst(), span(token)));
      } else {
        MultiwordToken range = old.next();
        Word carrier = new Word(1, "_", "_", "_", "_", "_", 0, "_", "_", range.misc());
        String misc = moved(carrier, span(token)).misc();
        ranges.add(new MultiwordToken(range.first(), range.last(), range.form(), "_", misc));
        words.addAll(token.words());
      }
    }
    Sentence placed = new Sentence(sentence.comments(), words, ranges, List.of());
    return started == null ? placed : started.header().startAt(placed);
  }

  private Word moved(Word word, Span span) {
    return kept
        ? word.withMisc(KEY, counted(span.start()) + ":" + counted(span.end()))
        : word.withoutMisc(KEY);
  }

  private long counted(long offset) {
    while (!lowSurrogates.isEmpty() && lowSurrogates.firstLong() < offset) {
      lowSurrogates.dequeueLong();
      shift++;
    }
    return offset - shift;
  }

  private static Span span(SurfaceToken token) {
    return Misc.span(token.misc()).orElseThrow();
  }
}
