package dev.stemma.train.internal.segment;

import dev.stemma.parser.internal.segment.Boundary;
import dev.stemma.parser.internal.segment.Passage;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;

/** Some neighbouring sentences as raw text, with the gold token that ends at each unit, if any. */
record SegmenterExample(Passage passage, List<Ending> endings) {
  record Ending(int unit, GoldToken token) {}

  /** A gold boundary inside a grapheme cannot be learned, and is left out. */
  static SegmenterExample of(List<GoldToken> tokens, String language) {
    StringBuilder text = new StringBuilder();
    tokens.forEach(token -> text.append(token.form()).append(token.spaceAfter() ? " " : ""));
    Passage passage = new Passage(text.toString(), true, language, new BitSet());
    List<Ending> endings = new ArrayList<>();
    int offset = 0;
    int unit = 0;
    for (GoldToken token : tokens) {
      offset += token.form().length();
      while (unit < passage.units() && passage.end(unit) < offset) {
        unit++;
      }
      if (unit < passage.units() && passage.end(unit) == offset) {
        endings.add(new Ending(unit, token));
      }
      offset += token.spaceAfter() ? 1 : 0;
    }
    return new SegmenterExample(passage, endings);
  }

  /** What ends after each unit. */
  List<Boundary> boundaries() {
    List<Boundary> all = new ArrayList<>(Collections.nCopies(passage.units(), Boundary.NOTHING));
    endings.forEach(
        end -> all.set(end.unit, end.token.endsSentence() ? Boundary.SENTENCE : Boundary.TOKEN));
    return all;
  }
}
