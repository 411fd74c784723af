package dev.stemma.parser.search;

import dev.stemma.parser.internal.graph.Edge;
import dev.stemma.parser.internal.output.Glyphs;
import dev.stemma.tensor.InvalidInputException;
import org.jspecify.annotations.Nullable;

/** The search of one sentence: what is bound so far, and how much work is left. */
final class Walk {
  /** Enough to try all pairs of words in the longest sentence, a few times over. */
  private static final long MOST_STEPS = 30_000_000;

  final Nodes nodes;

  /** The node in each slot, or 0. */
  final int[] bound;

  final @Nullable Edge[] arcs;
  private long steps;

  Walk(Nodes nodes, int slots) {
    this.nodes = nodes;
    this.bound = new int[slots];
    this.arcs = new Edge[slots];
  }

  void spend(long more) {
    steps += more;
    if (steps > MOST_STEPS) {
      throw tooMuch();
    }
  }

  InvalidInputException tooMuch() {
    String id = nodes.sentence.comment("sent_id").orElse(nodes.word(1).form() + " ...");
    return new InvalidInputException(
        "The pattern has too many ways to match in the sentence '%s'. Describe its nodes more narrowly, or use fewer of >>, << and .. together."
            .formatted(Glyphs.visible(id)));
  }
}
