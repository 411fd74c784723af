package dev.stemma.parser.internal.segment;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.stemma.parser.internal.tags.Cells;
import dev.stemma.parser.internal.tags.Edit;
import dev.stemma.parser.internal.tags.Typography;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * All that a segmenter is made of besides its weights.
 *
 * @param features the hashes that have a vector of their own, in the table's order
 * @param expansions see {@link Expansion}. The first leaves a token as it is
 * @param spacesInTokens whether its data has tokens with a space inside
 * @param conventions absent in format 1, whose segmenters read text as it is written
 */
public record SegmenterSettings(
    List<Integer> features,
    List<Edit> expansions,
    boolean spacesInTokens,
    @JsonSetter(nulls = Nulls.SET) @Nullable Conventions conventions) {
  private static final int MOST_CLITICS = 3;
  private static final double AMBIGUOUS_LEAD = Math.log(99);

  public SegmenterSettings {
    features = List.copyOf(features);
    expansions = List.copyOf(expansions);
    if (expansions.indexOf(Edit.NONE) != 0) {
      throw new IllegalArgumentException("the first expansion must change nothing");
    }
    int known = expansions.size();
    if (conventions != null && conventions.certain().stream().anyMatch(e -> e < 1 || e >= known)) {
      throw new IllegalArgumentException("a certain expansion does not exist");
    }
    expansions.forEach(
        edit ->
            Cells.check(
                (edit.newStart() + "." + edit.newEnd()).replace(Expansion.BETWEEN_WORDS, "")));
  }

  Constraints constraints(Passage passage) {
    return conventions == null
        ? new Constraints(passage, List.of(), WordLists.NONE)
        : new Constraints(passage, conventions.shapes(), conventions.words());
  }

  /** Tells which expansions can apply. A multiword token has no space, and no word is empty. */
  public IntPredicate fitting(String token) {
    String folded = Typography.fold(token);
    String key = Expansion.key(token);
    return expansion -> {
      Edit edit = expansions.get(expansion);
      if (expansion == 0 || token.indexOf(' ') >= 0) {
        return expansion == 0;
      }
      boolean fits =
          conventions == null
              ? edit.fits(token)
              : (edit.fits(key) || edit.fits(folded))
                  && edit.fits(Expansion.onlyCuts(edit) ? key : folded)
                  && (!conventions.unproductive().contains(expansion)
                      || conventions.cutForms().contains(key));
      return fits && !apply(edit, token).contains("");
    };
  }

  /**
   * How far an expansion's logit must lead that of none. A treebank of careless text has "its" for
   * "it's" far more often than a book does.
   */
  double leadNeeded(String token) {
    return conventions != null && conventions.ambiguousForms().contains(Expansion.key(token))
        ? AMBIGUOUS_LEAD
        : 0;
  }

  /**
   * The words of a token: by the certain cuts, again and again, or else by the network's choice.
   */
  List<String> words(String token, int chosen) {
    List<String> words = new ArrayList<>(List.of(token));
    if (conventions != null && Typography.fold(token).indexOf('\'') >= 0) {
      for (int round = 0; round < MOST_CLITICS; round++) {
        conventions.certain().stream()
            .filter(fitting(words.getFirst())::test)
            .findFirst()
            .ifPresent(e -> words.addAll(0, apply(expansions.get(e), words.removeFirst())));
      }
    }
    return words.size() > 1 || chosen == 0 ? words : apply(expansions.get(chosen), token);
  }

  private List<String> apply(Edit edit, String token) {
    if (conventions == null) {
      return Expansion.rewrite(edit, token);
    }
    return Expansion.onlyCuts(edit)
        ? Expansion.cut(edit, token)
        : Expansion.rewrite(edit, Typography.fold(token));
  }
}
