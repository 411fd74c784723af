package dev.stemma.autograd;

import dev.stemma.tensor.Offsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One row for each sequence of a packed batch. */
final class SequencePooling {
  private SequencePooling() {}

  static Var mean(Var x) {
    Offsets sequences = x.sequences();
    int[][] rows = new int[sequences.count()][];
    Arrays.setAll(rows, s -> IntStream.range(sequences.start(s), sequences.start(s + 1)).toArray());
    return asSequences(x.poolRows(rows));
  }

  static Var sum(Var x) {
    float[] lengths = new float[x.sequences().count()];
    IntStream.range(0, lengths.length).forEach(s -> lengths[s] = x.sequences().length(s));
    return mean(x).mul(Var.of(x.step(), lengths, lengths.length, 1));
  }

  static Var softmax(Var x, Var scores) {
    Offsets sequences = x.sequences();
    x.step().check("poolSoftmax").matrix(x.beside(scores), sequences.total(), 1, x);
    Var column = scores.reshape(-1, 1).over(sequences);
    int[] owners = new int[sequences.total()];
    for (int s = 0; s < sequences.count(); s++) {
      Arrays.fill(owners, sequences.start(s), sequences.start(s + 1), s);
    }
    Var weights = column.sub(max(column.detach()).rows(owners)).exp();
    return mean(x.mul(weights)).div(mean(weights));
  }

  static Var pick(Var x, IntUnaryOperator rowOfSequence) {
    return asSequences(
        x.rows(IntStream.range(0, x.sequences().count()).map(rowOfSequence).toArray()));
  }

  /** Sequences of like length are padded together, so none is more than doubled. */
  static Var max(Var x) {
    Offsets sequences = x.sequences();
    int width = x.size(-1);
    Var padding = Var.full(x.step(), Float.NEGATIVE_INFINITY, 1, width);
    Var padded = Var.cat(0, x.reshape(-1, width), padding);
    var byLength =
        IntStream.range(0, sequences.count())
            .boxed()
            .collect(
                Collectors.groupingBy(
                    s -> Integer.highestOneBit(sequences.length(s)),
                    TreeMap::new,
                    Collectors.toList()));
    List<Var> maxima = new ArrayList<>();
    int[] places = new int[sequences.count()];
    int place = 0;
    for (List<Integer> group : byLength.values()) {
      int longest = group.stream().mapToInt(sequences::length).max().orElseThrow();
      IntStream.Builder rows = IntStream.builder();
      for (int s : group) {
        places[s] = place++;
        for (int i = 0; i < longest; i++) {
          rows.add(i < sequences.length(s) ? sequences.start(s) + i : sequences.total());
        }
      }
      maxima.add(padded.rows(rows.build().toArray()).reshape(-1, longest, width).amax(1));
    }
    return asSequences(Var.cat(0, maxima).rows(places));
  }

  /** Each row is a sequence of its own, so that dropout still knows its place in the batch. */
  private static Var asSequences(Var pooled) {
    int[] ones = new int[pooled.size(0)];
    Arrays.fill(ones, 1);
    return pooled.over(Offsets.of(pooled.step().scope(), ones));
  }
}
