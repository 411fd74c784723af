package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Step;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.internal.tree.BestTree;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A matrix of scores that stays on the device, and the few best of each row, which have come to the
 * host. Any other score is known only to lie below those.
 *
 * <p>So a decoder first chooses by {@link #bound}s. If all that it chose is listed, nothing else
 * could have won. If not, it fetches the whole rows in doubt and chooses again. The outcome is the
 * one that the whole matrix gives. Threads may work on different rows together.
 */
final class TopScores {
  /** A long sentence is mostly in doubt somewhere, and costs too much to decode twice. */
  private static final int LONGEST_GUESSED = 100;

  /** From a CPU, rows up to this width are copied sooner than their best few are found. */
  private static final int WIDEST_COPIED = 512;

  private record Whole(ScoreTable table, int row) {}

  private final Step step;
  private final Tensor scores;
  private final int length;
  private final float[] values;
  private final int[] columns;
  private final @Nullable Whole[] wholeRows;

  private TopScores(Step step, Tensor scores, float[] values, int[] columns) {
    this.step = step;
    this.scores = scores;
    this.length = values.length / scores.rows();
    this.values = values;
    this.columns = columns;
    this.wholeRows = new Whole[scores.rows()];
  }

  static TopScores of(Step step, int length, Tensor scores) {
    return later(step, length, scores).get();
  }

  /** Queues the lists, so that a caller can wait for several at once. */
  static Supplier<TopScores> later(Step step, int length, Tensor scores) {
    if (step.scope().device().traits().asynchronous() || scores.columns() > WIDEST_COPIED) {
      return listed(step, length, scores);
    }
    TopScores whole = new TopScores(step, scores, new float[0], new int[0]);
    whole.replaceRows(IntStream.range(0, scores.rows()).toArray(), ScoreTable.of(scores));
    return () -> whole;
  }

  static Supplier<TopScores> listed(Step step, int length, Tensor scores) {
    int[] shape = {scores.rows(), Math.min(length, scores.columns())};
    Tensor best = step.scope().empty(shape);
    Tensor places = step.scope().allocate(ElementType.I32, shape);
    Backend.of(step.scope().device()).topK(scores, best, places);
    Supplier<float[]> values = best.toArrayLater();
    Supplier<int[]> columns = places.toIntArrayLater();
    return () -> new TopScores(step, scores, values.get(), columns.get());
  }

  /** A row's listed columns, the best first. */
  int[] listed(int row) {
    return Arrays.copyOfRange(columns, row * length, (row + 1) * length);
  }

  boolean knows(int row, int column) {
    return wholeRows[row] != null || placeOf(row, column) >= 0;
  }

  /** A score if it is known, and otherwise the most that it can be. */
  float bound(int row, int column) {
    Whole whole = wholeRows[row];
    if (whole != null) {
      return whole.table.score(whole.row, column);
    }
    int place = placeOf(row, column);
    return place >= 0 ? values[place] : ceiling(row);
  }

  /** Writes the bounds of a row's first columns. */
  void copyBounds(int row, float[] to, int first, int count) {
    Whole whole = wholeRows[row];
    if (whole != null) {
      whole.table.copy(whole.row, to, first, count);
      return;
    }
    Arrays.fill(to, first, first + count, ceiling(row));
    for (int place = row * length; place < (row + 1) * length; place++) {
      if (columns[place] < count) {
        to[first + columns[place]] = values[place];
      }
    }
  }

  /** The most that a score can be which is not listed. A tie goes to the one that is. */
  float ceiling(int row) {
    return length == 0 ? Float.NEGATIVE_INFINITY : Math.nextDown(values[(row + 1) * length - 1]);
  }

  /**
   * A score, which is fetched if need be. It is far quicker to {@link #fetch} many rows at once.
   */
  float score(int row, int column) {
    if (!knows(row, column)) {
      fetch(IntStream.of(row));
    }
    return bound(row, column);
  }

  /** Of some columns in rising order, the one with the highest bound. */
  int guess(int row, int[] candidates) {
    Whole whole = wholeRows[row];
    if (whole != null) {
      return whole.table.best(whole.row, candidates);
    }
    for (int place = row * length; place < (row + 1) * length; place++) {
      if (Arrays.binarySearch(candidates, columns[place]) >= 0) {
        return columns[place];
      }
    }
    return candidates[0];
  }

  /** Makes {@link #guess} right for these rows. */
  void settle(IntStream rows, IntFunction<int[]> candidates) {
    fetch(
        rows.filter(
            row -> wholeRows[row] == null && !knows(row, guess(row, candidates.apply(row)))));
  }

  /** One column's share of the softmax over the candidates. */
  double probability(int row, int chosen, IntStream candidates) {
    return 1 / candidates.mapToDouble(c -> Math.exp(score(row, c) - score(row, chosen))).sum();
  }

  /** Brings whole rows to the host. */
  void fetch(IntStream rows) {
    int[] missing =
        rows.filter(row -> wholeRows[row] == null && length < scores.columns()).toArray();
    if (missing.length > 0) {
      replaceRows(missing, ScoreTable.of(Rows.gather(step, scores, missing)));
    }
  }

  void replaceRows(int[] rows, ScoreTable table) {
    for (int i = 0; i < rows.length; i++) {
      wholeRows[rows[i]] = new Whole(table, i);
    }
  }

  /** For scores of arcs: the row of each word's head in the best trees, and a root's own row. */
  int[] bestTrees(Offsets sentences, TreeAlgorithm algorithm) {
    int[] headRows = new int[sentences.total()];
    int[] all = IntStream.range(0, sentences.count()).toArray();
    fetch(
        Words.rowsOf(
            sentences, IntStream.of(all).filter(s -> sentences.length(s) > LONGEST_GUESSED)));
    int[] inDoubt = guessTrees(sentences, all, algorithm, headRows);
    fetch(Words.rowsOf(sentences, IntStream.of(inDoubt)));
    guessTrees(sentences, inDoubt, algorithm, headRows);
    return headRows;
  }

  /** Returns the sentences whose trees have an arc that is not known. */
  private int[] guessTrees(
      Offsets sentences, int[] chosen, TreeAlgorithm algorithm, int[] headRows) {
    return HostWork.over(step, IntStream.of(chosen))
        .filter(s -> !guessTree(sentences.start(s), sentences.length(s), algorithm, headRows))
        .toArray();
  }

  private boolean guessTree(int root, int size, TreeAlgorithm algorithm, int[] headRows) {
    float[] arcs = new float[size * size];
    for (int word = 1; word < size; word++) {
      copyBounds(root + word, arcs, word * size, size);
    }
    int[] heads = BestTree.decode(algorithm, arcs, 0, size, size);
    for (int position = 0; position < size; position++) {
      headRows[root + position] = root + Math.max(0, heads[position]);
    }
    return IntStream.range(1, size).allMatch(word -> knows(root + word, heads[word]));
  }

  private int placeOf(int row, int column) {
    for (int place = row * length; place < (row + 1) * length; place++) {
      if (columns[place] == column) {
        return place;
      }
    }
    return -1;
  }
}
