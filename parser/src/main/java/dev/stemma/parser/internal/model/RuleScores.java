package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Indexing;
import dev.stemma.autograd.Var;
import dev.stemma.parser.internal.ud.Choice;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** For each row, the best few of the lemma rules that fit its form. Only those leave the device. */
final class RuleScores {
  private static final int RULES_TRIED = 6;

  private final int[][] fitting;
  private final TopScores best;

  private RuleScores(int[][] fitting, TopScores best) {
    this.fitting = fitting;
    this.best = best;
  }

  /** From the scores of all rules, [rows, rules], and the numbers of those that fit each row. */
  static RuleScores of(Var all, int[][] fitting) {
    int width = Stream.of(fitting).mapToInt(rules -> rules.length).max().orElse(1);
    int rules = all.size(1);
    int[] cells = new int[fitting.length * width];
    float[] mask = new float[cells.length];
    Arrays.fill(cells, Indexing.NOTHING);
    Arrays.fill(mask, Backend.MASKED);
    for (int row = 0; row < fitting.length; row++) {
      for (int i = 0; i < fitting[row].length; i++) {
        cells[row * width + i] = row * rules + fitting[row][i];
        mask[row * width + i] = 0;
      }
    }
    Var own = all.with(Indexing.take(all.step(), all.tensor(), cells, fitting.length, width));
    Tensor scores = own.add(Var.of(all.step(), mask, fitting.length, width)).tensor();
    return new RuleScores(fitting, TopScores.listed(all.step(), RULES_TRIED, scores).get());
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

  /** The rules' numbers, the best first. */
  List<Choice<Integer>> ofRow(int row) {
    List<Choice<Integer>> rules = new ArrayList<>(RULES_TRIED);
    for (int place : best.listed(row)) {
      if (place >= 0 && place < fitting[row].length) {
        rules.add(new Choice<>(fitting[row][place], best.bound(row, place)));
      }
    }
    return rules;
  }
}
