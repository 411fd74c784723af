package dev.stemma.parser.search;

import dev.stemma.parser.internal.graph.Edge;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** How a pattern gets from one node to others. */
interface Relation {
  /** Offers each related node, and returns true as soon as the visitor does. */
  boolean visit(Walk walk, int node, Query.Value label, Visitor visitor);

  /** Hears of a node, with the arc that leads to it if there is just one. */
  interface Visitor {
    boolean stops(int node, @Nullable Edge arc);
  }

  /** One arc to a dependent or a head, whose position less the node's passes a test. */
  static Relation arc(boolean down, IntPredicate offset) {
    return (walk, node, label, visitor) -> {
      Nodes nodes = walk.nodes;
      for (Edge arc : arcs(walk, node, down)) {
        int other = down ? arc.dependent() : arc.head();
        if (offset.test(nodes.position(other) - nodes.position(node))
            && label.accepts(arc.label(), walk)
            && visitor.stops(other, arc)) {
          return true;
        }
      }
      return false;
    };
  }

  static Relation eitherArc() {
    Relation down = arc(true, _ -> true);
    Relation up = arc(false, _ -> true);
    return (walk, node, label, visitor) ->
        down.visit(walk, node, label, visitor) || up.visit(walk, node, label, visitor);
  }

  /** A chain of so many arcs, of which the last has the label. */
  static Relation chain(boolean down, int shortest, int longest) {
    return (walk, node, label, visitor) -> {
      BitSet ends = new BitSet();
      BitSet met = new BitSet();
      IntArrayList open = IntArrayList.of(node);
      for (int length = 1, next = 0; length <= longest && next < open.size(); length++) {
        if (length <= shortest) { // Until then, a node may be met again by a longer way.
          met.clear();
          open.removeElements(0, next);
          next = 0;
        }
        for (int end = open.size(); next < end; next++) {
          List<Edge> arcs = arcs(walk, open.getInt(next), down);
          for (int i = 0; i < arcs.size(); i++) {
            int other = down ? arcs.get(i).dependent() : arcs.get(i).head();
            if (length >= shortest && label.accepts(arcs.get(i).label(), walk)) {
              ends.set(other);
            }
            if (!met.get(other)) {
              met.set(other);
              open.add(other);
            }
          }
        }
      }
      return each(ends, visitor);
    };
  }

  /** Another dependent of one of the node's heads. */
  static Relation sibling(IntPredicate offset) {
    return (walk, node, _, visitor) -> {
      BitSet siblings = new BitSet();
      for (Edge up : arcs(walk, node, false)) {
        for (Edge down : arcs(walk, up.head(), true)) {
          if (offset.test(walk.nodes.position(down.dependent()) - walk.nodes.position(node))) {
            siblings.set(down.dependent());
          }
        }
      }
      return each(siblings, visitor);
    };
  }

  /** Any node in the right place. */
  static Relation order(IntPredicate offset) {
    return (walk, node, _, visitor) -> {
      Nodes nodes = walk.nodes;
      walk.spend(nodes.last / 8);
      for (int other = 1; other <= nodes.last; other++) {
        if (offset.test(nodes.position(other) - nodes.position(node))
            && visitor.stops(other, null)) {
          return true;
        }
      }
      return false;
    };
  }

  static Relation same() {
    return (_, node, _, visitor) -> visitor.stops(node, null);
  }

  private static List<Edge> arcs(Walk walk, int node, boolean down) {
    List<Edge> arcs = down ? walk.nodes.down(node) : walk.nodes.up(node);
    walk.spend(1 + arcs.size());
    return arcs;
  }

  private static boolean each(BitSet nodes, Visitor visitor) {
    for (int node = nodes.nextSetBit(0); node >= 0; node = nodes.nextSetBit(node + 1)) {
      if (visitor.stops(node, null)) {
        return true;
      }
    }
    return false;
  }
}
