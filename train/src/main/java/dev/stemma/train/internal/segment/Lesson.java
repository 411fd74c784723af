package dev.stemma.train.internal.segment;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.internal.segment.Boundary;
import dev.stemma.parser.internal.segment.Passage;
import dev.stemma.train.internal.data.Paragraphs;
import java.util.ArrayList;
import java.util.List;

/** Some neighbouring sentences as raw text, with the gold token that ends at each unit, if any. */
record Lesson(Passage passage, List<Ending> endings) {
  record Ending(int unit, SurfaceToken token, Boundary boundary) {}

  /** A gold boundary inside a grapheme cannot be learned, and is left out. */
  static Lesson of(List<Sentence> sentences) {
    Passage passage = new Passage(Paragraphs.text(sentences));
    List<Ending> endings = new ArrayList<>();
    int offset = 0;
    int unit = 0;
    for (Sentence sentence : sentences) {
      List<SurfaceToken> tokens = SurfaceToken.of(sentence);
      for (int t = 0; t < tokens.size(); t++) {
        SurfaceToken token = tokens.get(t);
        offset += token.form().length();
        while (unit < passage.units() && passage.end(unit) < offset) {
          unit++;
        }
        if (unit < passage.units() && passage.end(unit) == offset) {
          endings.add(
              new Ending(unit, token, t + 1 == tokens.size() ? Boundary.SENTENCE : Boundary.TOKEN));
        }
        offset += token.hasSpaceAfter() ? 1 : 0;
      }
    }
    return new Lesson(passage, endings);
  }
}
