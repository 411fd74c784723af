package dev.stemma.nn;

import dev.stemma.nn.Parameter.Part;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * Trainable parts whose values lie side by side, with a buffer of gradients laid out alike.
 *
 * @param start the place among the values of the gradients' first element
 */
record FlatRun(List<Part> parts, long start, Tensor gradients) {
  /** Gives gradients to the trainable ones among these parts, which are in their buffers' order. */
  static List<FlatRun> layOut(List<Part> all, Scope scope) {
    List<FlatRun> runs = new ArrayList<>();
    for (List<Part> parts : cut(all, (a, b) -> a.trainable && b.trainable && shareBuffer(a, b))) {
      if (parts.getFirst().trainable) {
        long start =
            parts.getFirst().offset() / ParameterStorage.ALIGNMENT * ParameterStorage.ALIGNMENT;
        FlatRun run = new FlatRun(parts, start, scope.filled(0, (int) (end(parts) - start)));
        parts.forEach(part -> part.run = run);
        runs.add(run);
      }
    }
    return runs;
  }

  /** Cuts a list wherever two neighbours do not belong together. */
  static List<List<Part>> cut(List<Part> parts, BiPredicate<Part, Part> together) {
    List<List<Part>> pieces = new ArrayList<>();
    for (int first = 0, end = 1; end <= parts.size(); end++) {
      if (end == parts.size() || !together.test(parts.get(end - 1), parts.get(end))) {
        pieces.add(parts.subList(first, end));
        first = end;
      }
    }
    return pieces;
  }

  static long end(List<Part> parts) {
    return parts.getLast().offset() + parts.getLast().size();
  }

  Tensor gradientsFrom(Part first, int... shape) {
    return gradients.region(first.offset() - start, shape);
  }

  Parameter.Kind kind() {
    return parts.getFirst().parameter().kind;
  }

  private static boolean shareBuffer(Part a, Part b) {
    return a.parameter().storage().buffer().equals(b.parameter().storage().buffer());
  }
}
