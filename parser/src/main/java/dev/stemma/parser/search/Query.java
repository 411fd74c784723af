package dev.stemma.parser.search;

import dev.stemma.parser.internal.graph.Edge;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A part of a compiled pattern, which is matched at a node by backtracking. For each way in which
 * it holds, it binds its names and calls what comes next.
 */
interface Query {
  /** Returns true as soon as {@code next} does, which ends the search. */
  boolean match(Walk walk, int node, Next next);

  /** The rest of the pattern. */
  interface Next {
    boolean stops();
  }

  /** A test of a label or of an attribute's value. */
  interface Value {
    Value ANY = (_, _) -> true;

    boolean accepts(String value, Walk walk);
  }

  /** A test of a node. */
  interface Test {
    boolean holds(Walk walk, int node);
  }

  /** {@code {lemma:go}=verb}. All nodes with one name share a slot, and others have their own. */
  record Description(List<Test> tests, boolean negated, int slot) implements Query {
    @Override
    public boolean match(Walk walk, int node, Next next) {
      walk.spend(1 + tests.size());
      int before = walk.bound[slot];
      if ((before != 0 && before != node) || passes(walk, node) == negated) {
        return false;
      }
      walk.bound[slot] = node;
      boolean stops = next.stops();
      walk.bound[slot] = before;
      return stops;
    }

    private boolean passes(Walk walk, int node) {
      for (Test test : tests) {
        if (!test.holds(walk, node)) {
          return false;
        }
      }
      return true;
    }
  }

  /** A relation to another node. A name for its arc ties it to that label, or to that very arc. */
  record Link(Relation relation, Value label, int slot, boolean isSameArc, Query target)
      implements Query {
    static final int UNNAMED = -1;

    @Override
    public boolean match(Walk walk, int node, Next next) {
      return relation.visit(walk, node, label, (other, arc) -> follow(walk, other, arc, next));
    }

    private boolean follow(Walk walk, int other, @Nullable Edge arc, Next next) {
      if (slot == UNNAMED || arc == null) {
        return target.match(walk, other, next);
      }
      Edge before = walk.arcs[slot];
      if (before != null
          && !(isSameArc ? before.equals(arc) : before.label().equals(arc.label()))) {
        return false;
      }
      walk.arcs[slot] = arc;
      boolean stops = target.match(walk, other, next);
      walk.arcs[slot] = before;
      return stops;
    }
  }

  record Both(Query first, Query second) implements Query {
    @Override
    public boolean match(Walk walk, int node, Next next) {
      return first.match(walk, node, () -> second.match(walk, node, next));
    }
  }

  record Either(Query first, Query second) implements Query {
    @Override
    public boolean match(Walk walk, int node, Next next) {
      return first.match(walk, node, next) || second.match(walk, node, next);
    }
  }

  record Not(Query query) implements Query {
    @Override
    public boolean match(Walk walk, int node, Next next) {
      return !query.match(walk, node, () -> true) && next.stops();
    }
  }

  /** As in Semgrex, {@code ?>amod {}} takes the first way alone, and {@code ?[>amod {}]} each. */
  record Maybe(Query query, boolean takesEach) implements Query {
    @Override
    public boolean match(Walk walk, int node, Next next) {
      boolean[] found = {false};
      boolean[] stops = {false};
      query.match(
          walk,
          node,
          () -> {
            found[0] = true;
            stops[0] = next.stops();
            return stops[0] || !takesEach;
          });
      return found[0] ? stops[0] : next.stops();
    }
  }
}
