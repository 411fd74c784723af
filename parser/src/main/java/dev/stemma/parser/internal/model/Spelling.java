package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Layer;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.tags.WordShape;
import dev.stemma.tensor.Offsets;
import java.util.List;
import java.util.Locale;

/** A vector of a word's shape and endings, which pieces hide and an uncased encoder never sees. */
final class Spelling extends Layer {
  private static final int BUCKETS = 8_191;
  private static final int FEATURE_WIDTH = 16;
  private static final int LONGEST_ENDING = 4;
  private static final int FEATURES = 1 + LONGEST_ENDING;
  static final int WIDTH = FEATURES * FEATURE_WIDTH;

  private final Embedding table =
      add("", new Embedding(BUCKETS, FEATURE_WIDTH, Initializer.normal(0.3)));

  /** [n, WIDTH], with a row for each root too. */
  Var forward(Step step, Offsets rows, List<Sentence> sentences) {
    int[] ids = new int[rows.total() * FEATURES];
    for (int s = 0; s < sentences.size(); s++) {
      for (Word word : sentences.get(s).words()) {
        int first = (rows.start(s) + word.id()) * FEATURES;
        String lower = word.form().toLowerCase(Locale.ROOT);
        ids[first] = Math.floorMod(WordShape.of(word.form()), BUCKETS);
        for (int length = 1; length <= LONGEST_ENDING; length++) {
          int hash = 0; // That of the ending and then the digit, as a string.
          for (int i = Math.max(0, lower.length() - length); i < lower.length(); i++) {
            hash = 31 * hash + lower.charAt(i);
          }
          ids[first + length] = Math.floorMod(31 * hash + '0' + length, BUCKETS);
        }
      }
    }
    return table.forward(step, ids).reshape(rows.total(), WIDTH);
  }
}
