package dev.stemma.parser.internal.segment;

import java.util.BitSet;
import java.util.Collection;

/**
 * What the shapes of a passage settle, so that the network decides only the rest. The first word on
 * any place stands. A place is the end of a unit, as an offset into {@link Passage#seen}.
 */
public final class Constraints {
  /** An answer to "does a token end here?" or "does a sentence?". */
  public enum Verdict {
    OPEN,
    YES,
    NO
  }

  private final Passage passage;
  private final Verdict[] tokens;
  private final Verdict[] sentences;
  private final BitSet ties = new BitSet();
  private final BitSet finalMarks = new BitSet();

  public Constraints(Passage passage, Collection<Shape> shapes, WordLists words) {
    this.passage = passage;
    this.tokens = new Verdict[passage.seen().length() + 1];
    this.sentences = new Verdict[tokens.length];
    for (int unit = 0; unit < passage.units(); unit++) {
      if (passage.continuesAfter(unit)) {
        join(passage.seenEnd(unit));
      }
    }
    Scan text = new Scan(passage.seen());
    shapes.stream().sorted().forEach(shape -> shape.constrain(text, words, this));
  }

  public Verdict endsToken(int unit) {
    return at(tokens, passage.seenEnd(unit));
  }

  public Verdict endsSentence(int unit) {
    return at(sentences, passage.seenEnd(unit));
  }

  /** Whether a token ends both after this unit and after the next, or after neither. */
  public boolean isTiedToNext(int unit) {
    return ties.get(passage.seenEnd(unit));
  }

  /** Whether a token ends after this unit if a sentence ends after the next. */
  boolean precedesFinalMark(int unit) {
    return finalMarks.get(passage.seenEnd(unit));
  }

  void partIfFinal(int place) {
    finalMarks.set(place);
  }

  /** For the two ends of one unit. */
  void tie(int start, int end) {
    if (tokens[start] == null && tokens[end] == null) {
      ties.set(start);
    }
  }

  /** One token, unless an earlier shape has made an end of it the inside of another. */
  void token(int start, int end) {
    if (!isJoined(start) && !isJoined(end)) {
      joinAll(start, end);
      part(start);
      part(end);
    }
  }

  /** No token ends inside. */
  void joinAll(int start, int end) {
    for (int place = start + 1; place < end; place++) {
      join(place);
    }
  }

  void part(int place) {
    settle(tokens, beforeSpace(place), Verdict.YES);
  }

  void endSentence(int place) {
    if (!isJoined(place)) {
      part(place);
      settle(sentences, beforeSpace(place), Verdict.YES);
    }
  }

  /** No sentence ends from one place to another, both included. */
  void goOn(int first, int last) {
    for (int place = beforeSpace(first); place <= last; place++) {
      settle(sentences, place, Verdict.NO);
    }
  }

  boolean isJoined(int place) {
    return tokens[beforeSpace(place)] == Verdict.NO;
  }

  void join(int place) {
    if (tokens[place] == null) {
      tokens[place] = Verdict.NO;
      sentences[place] = Verdict.NO;
    }
  }

  private int beforeSpace(int place) {
    char before = place == 0 ? '.' : passage.seen().charAt(place - 1);
    return before == ' ' || before == '\n' ? place - 1 : place;
  }

  private static void settle(Verdict[] verdicts, int place, Verdict verdict) {
    verdicts[place] = verdicts[place] == null ? verdict : verdicts[place];
  }

  private static Verdict at(Verdict[] verdicts, int place) {
    return verdicts[place] == null ? Verdict.OPEN : verdicts[place];
  }
}
