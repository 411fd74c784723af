package dev.stemma.parser.internal.segment;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * A second opinion on the places that the small network leaves in doubt, from one that reads the
 * parser's encoder. It sees a window round each, so most text never goes through the encoder twice.
 */
public record Rescorer(BoundaryModel model) implements AutoCloseable {
  /** The runs to each side of a doubtful place. */
  private static final int CONTEXT_RUNS = 6;

  /** A window takes in further places up to this size, which every encoder can read. */
  private static final int MOST_RUNS = 100;

  private static final int MOST_UNITS = 400;

  private static final float SHARE = 0.8f;

  /** Units of a passage from {@code first} on, and the range of those whose doubts it settles. */
  private record Window(int passage, int first, Passage text, int from, int to) {}

  /** Blends its scores into those of the doubtful units. */
  void rescore(List<Passage> passages, List<BitSet> doubts, List<UnitScores> scores) {
    List<Window> windows = new ArrayList<>();
    for (int p = 0; p < passages.size(); p++) {
      addWindows(p, passages.get(p), doubts.get(p), windows);
    }

    List<UnitScores> second = model.score(windows.stream().map(Window::text).toList());
    for (int w = 0; w < windows.size(); w++) {
      Window window = windows.get(w);
      BitSet doubt = doubts.get(window.passage);
      for (int u = window.from; u >= 0 && u <= window.to; u = doubt.nextSetBit(u + 1)) {
        scores.get(window.passage).blend(u, second.get(w), u - window.first, SHARE);
      }
    }
  }

  @Override
  public void close() {
    model.close();
  }

  private static void addWindows(int index, Passage passage, BitSet doubts, List<Window> out) {
    for (int from = doubts.nextSetBit(0); from >= 0; ) {
      int to = from;
      int next = doubts.nextSetBit(from + 1);
      while (next >= 0
          && passage.runOf(next) - passage.runOf(to) <= 2 * CONTEXT_RUNS
          && passage.runOf(next) - passage.runOf(from) <= MOST_RUNS
          && next - from <= MOST_UNITS / 2) {
        to = next;
        next = doubts.nextSetBit(to + 1);
      }
      int first = passage.runStart(Math.max(0, passage.runOf(from) - CONTEXT_RUNS));
      int end = passage.runStart(Math.min(passage.runs(), passage.runOf(to) + 1 + CONTEXT_RUNS));
      first = Math.max(first, from - MOST_UNITS / 4);
      end = Math.min(end, to + MOST_UNITS / 4);
      while (first > 0 && passage.continuesAfter(first - 1)) {
        first--;
      }
      while (passage.continuesAfter(end - 1)) {
        end++;
      }
      Passage text = passage.slice(first, end);
      if (text.units() == end - first) { // Graphemes can regroup at a cut, as flags do.
        out.add(new Window(index, first, text, from, to));
      }
      from = next;
    }
  }
}
