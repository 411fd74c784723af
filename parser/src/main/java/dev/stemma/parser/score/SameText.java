package dev.stemma.parser.score;

import dev.stemma.tensor.InvalidInputException;
import java.util.Arrays;

/** Two sides can be scored only if their tokens spell the same text. */
final class SameText {
  /** Names the place of a word, given its sentence's position from 0 and its id. */
  interface Places {
    String of(int sentence, int id);
  }

  private static final int SHOWN_CHARACTERS = 20;

  private SameText() {}

  static void require(Document gold, Places goldPlaces, Document system, Places systemPlaces) {
    int offset = Arrays.mismatch(gold.text().toCharArray(), system.text().toCharArray());
    if (offset < 0) {
      return;
    }
    if (gold.words().isEmpty() || system.words().isEmpty()) {
      throw new InvalidInputException("One side has no sentences. Score a parse of the gold text.");
    }
    if (offset > 0 && Character.isHighSurrogate(gold.text().charAt(offset - 1))) {
      offset--;
    }
    throw new InvalidInputException(
        "%s: the texts differ: this one %s where the gold one, at %s, %s. Score a parse of the same text; only spaces and the cuts between tokens and sentences may differ."
            .formatted(
                place(system, systemPlaces, offset),
                rest(system, offset),
                place(gold, goldPlaces, offset),
                rest(gold, offset)));
  }

  private static String place(Document document, Places places, int offset) {
    Node node = document.wordAt(offset);
    return places.of(node.home().sentence(), node.word().id());
  }

  private static String rest(Document document, int offset) {
    int[] shown = document.text().substring(offset).codePoints().limit(SHOWN_CHARACTERS).toArray();
    return shown.length == 0 ? "ends" : "has \"" + new String(shown, 0, shown.length) + '"';
  }
}
