package dev.stemma.bench.suites;

import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * The sizes of one training batch, and of the model that it goes through.
 *
 * @param pieces each sentence's, special ones included
 * @param words each sentence's, with one for the root
 */
public record CaseShapes(
    List<Integer> pieces,
    List<Integer> words,
    int hidden,
    int heads,
    int arcSize,
    int labelSize,
    int labels) {

  public static CaseShapes bertBase(List<Integer> pieces, List<Integer> words, int labels) {
    return new CaseShapes(pieces, words, 768, 12, 500, 100, labels);
  }

  /** Sentences like EWT's, with no data at hand: 16 words on average, and a long tail. */
  static CaseShapes bertBase(int batchWords) {
    Random random = new Random(1);
    List<Integer> pieces = new ArrayList<>();
    List<Integer> words = new ArrayList<>();
    for (int left = batchWords; left > 0; ) {
      double drawn = -8 * Math.log(random.nextDouble() * random.nextDouble()); // Gamma(2, 8).
      int length = Math.clamp(Math.round(drawn), 1, left);
      words.add(length + 1);
      pieces.add(Math.round(1.2f * length) + 2);
      left -= length;
    }
    return bertBase(pieces, words, 50);
  }

  int inner() {
    return 4 * hidden;
  }

  int pieceCount() {
    return pieces.stream().mapToInt(Integer::intValue).sum();
  }

  int wordCount() {
    return words.stream().mapToInt(Integer::intValue).sum();
  }

  int mostWords() {
    return Collections.max(words);
  }

  static Offsets offsets(Scope scope, List<Integer> lengths) {
    return Offsets.of(scope, lengths.stream().mapToInt(Integer::intValue).toArray());
  }

  /** The pairs of positions within sentences. */
  static double pairs(List<Integer> lengths) {
    return lengths.stream().mapToDouble(length -> (double) length * length).sum();
  }
}
