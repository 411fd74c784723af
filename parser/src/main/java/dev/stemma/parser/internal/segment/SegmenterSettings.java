package dev.stemma.parser.internal.segment;

import dev.stemma.parser.internal.tags.Cells;
import dev.stemma.parser.internal.tags.Edit;
import java.text.Normalizer;
import java.util.List;
import java.util.stream.Stream;

/**
 * All that a segmenter is made of besides its weights.
 *
 * @param features the hashes that have a vector of their own, in the table's order
 * @param expansions edits from a multiword token to its words, with tabs between them. The first
 *     leaves a token as it is
 * @param spacesInTokens whether its data has tokens with a space inside
 */
public record SegmenterSettings(
    List<Integer> features, List<Edit> expansions, boolean spacesInTokens) {
  public static final String BETWEEN_WORDS = "\t";

  public SegmenterSettings {
    features = List.copyOf(features);
    expansions = List.copyOf(expansions);
    if (expansions.indexOf(Edit.NONE) != 0) {
      throw new IllegalArgumentException("the first expansion must change nothing");
    }
    expansions.forEach(
        edit -> Cells.check((edit.newStart() + "." + edit.newEnd()).replace(BETWEEN_WORDS, "")));
  }

  /** Whether an expansion can apply. A multiword token has no space, and no word is empty. */
  public boolean fits(int expansion, String token) {
    Edit edit = expansions.get(expansion);
    return expansion == 0
        || (edit.fits(token) && token.indexOf(' ') < 0 && !words(expansion, token).contains(""));
  }

  List<String> words(int expansion, String token) {
    if (expansion == 0) {
      return List.of(token);
    }
    return Stream.of(expansions.get(expansion).apply(token).split(BETWEEN_WORDS, -1))
        .map(
            word ->
                Normalizer.isNormalized(token, Normalizer.Form.NFC)
                    ? Normalizer.normalize(word, Normalizer.Form.NFC)
                    : word)
        .toList();
  }
}
