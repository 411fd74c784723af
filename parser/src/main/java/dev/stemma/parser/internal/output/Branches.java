package dev.stemma.parser.internal.output;

import dev.stemma.parser.internal.output.Diagram.Arc;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The lines of a tree whose words stand one under another. Each head has one upright stem that
 * reaches all its dependents, in a lane to the right of its own head's.
 */
final class Branches {
  /** Deeper stems are left out, so that no line grows with the sentence. */
  private static final int MOST_LANES = 24;

  private static final int NONE = -2;

  private record Stem(int owner, int top, int bottom) {}

  private final int[] heads;
  private final int[] laneOf;
  private final List<@Nullable Stem[]> lanes = new ArrayList<>(); // By lane, then by row.

  Branches(Diagram diagram) {
    int rows = diagram.nodes().size();
    heads = new int[rows];
    laneOf = new int[rows];
    Arrays.fill(heads, NONE);
    Arrays.fill(laneOf, NONE);
    Map<Integer, List<Integer>> dependents = new HashMap<>();
    for (Arc arc : diagram.basic()) {
      heads[arc.dependent()] = arc.head();
      dependents.computeIfAbsent(arc.head(), _ -> new ArrayList<>()).add(arc.dependent());
    }
    Queue<Integer> waiting = new ArrayDeque<>();
    IntStream.range(0, rows).filter(row -> heads[row] < 0).forEach(waiting::add);
    while (!waiting.isEmpty()) {
      int row = waiting.remove();
      List<Integer> below = dependents.get(row);
      if (below != null
          && place(
              new Stem(row, Math.min(row, below.getFirst()), Math.max(row, below.getLast())))) {
        waiting.addAll(below);
      }
    }
  }

  /** Whether a line leads from this row's head to it. None does in a cycle, or too deep down. */
  boolean shows(int row) {
    return heads[row] == Diagram.ROOT || (heads[row] >= 0 && laneOf[heads[row]] != NONE);
  }

  /** All rows are equally wide, and empty where there is no tree. */
  String row(int row) {
    if (lanes.isEmpty()) {
      return "";
    }
    boolean onLine = heads[row] == Diagram.ROOT;
    StringBuilder text = new StringBuilder(onLine ? "──" : "  ");
    for (@Nullable Stem[] lane : lanes) {
      Stem stem = lane[row];
      if (stem == null) {
        text.append(onLine ? '─' : ' ');
      } else if (stem.owner == row || stem.owner == heads[row]) {
        String joints = onLine ? "┬┼┴" : "╭├╰";
        text.append(joints.charAt(row == stem.top ? 0 : row < stem.bottom ? 1 : 2));
        onLine = true;
      } else {
        text.append('│');
      }
      text.append(onLine ? '─' : ' ');
    }
    return text.toString();
  }

  private boolean place(Stem stem) {
    int head = heads[stem.owner];
    for (int lane = head < 0 ? 0 : laneOf[head] + 1; lane < MOST_LANES; lane++) {
      if (lane == lanes.size()) {
        lanes.add(new Stem[heads.length]);
      }
      @Nullable Stem[] rows = lanes.get(lane);
      if (Arrays.stream(rows, stem.top, stem.bottom + 1).allMatch(Objects::isNull)) {
        Arrays.fill(rows, stem.top, stem.bottom + 1, stem);
        laneOf[stem.owner] = lane;
        return true;
      }
    }
    return false;
  }
}
