package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Indexing;
import dev.stemma.autograd.Var;
import dev.stemma.tensor.spi.Backend;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;

/** The scores of the lemma rules that fit each row's form. Only those leave the device. */
final class RuleScores {
  private final float[] scores;
  private final int[] starts;

  private RuleScores(float[] scores, int[] starts) {
    this.scores = scores;
    this.starts = starts;
  }

  /** From the scores of all rules, [rows, rules], and the numbers of those that fit each row. */
  static RuleScores of(Var all, int[][] fitting) {
    int[] starts = new int[fitting.length + 1];
    Arrays.setAll(starts, row -> row == 0 ? 0 : starts[row - 1] + fitting[row - 1].length);
    int[] cells = new int[starts[fitting.length]];
    int rules = all.size(1);
    for (int row = 0; row < fitting.length; row++) {
      for (int i = 0; i < fitting[row].length; i++) {
        cells[starts[row] + i] = row * rules + fitting[row][i];
      }
    }
    return new RuleScores(
        Indexing.take(all.step(), all.tensor(), cells, cells.length).toArray(), starts);
  }

  /** For training: all the scores, with those of the other rules hidden. */
  static Var masked(Var all, int[][] fitting) {
    int rules = all.size(1);
    float[] mask = new float[Math.multiplyExact(fitting.length, rules)];
    Arrays.fill(mask, Backend.MASKED);
    for (int row = 0; row < fitting.length; row++) {
      for (int rule : fitting[row]) {
        mask[row * rules + rule] = 0;
      }
    }
    return all.add(Var.of(all.step(), mask, fitting.length, rules));
  }

  /** By the rule's place among those that fit. */
  IntToDoubleFunction ofRow(int row) {
    return place -> scores[starts[row] + place];
  }
}
