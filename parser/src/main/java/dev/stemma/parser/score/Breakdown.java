package dev.stemma.parser.score;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.internal.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.Stream;

/** One metric's counts, split by label, by tag or by length. */
public final class Breakdown {
  private static final Counts NOTHING = new Counts(0, 0, 0);

  private final Grouping grouping;
  private final SequencedMap<String, Counts> rows = new LinkedHashMap<>();
  private final boolean copied;

  Breakdown(Grouping grouping, Map<String, Counts> groups, boolean copied) {
    this.grouping = grouping;
    this.copied = copied;
    groups.keySet().stream()
        .sorted(order(grouping, groups))
        .forEachOrdered(name -> rows.put(name, groups.get(name)));
  }

  /**
   * Returns a row for each group that either side has. Labels and tags come with the lowest F1
   * first, and lengths with the shortest first.
   */
  public SequencedMap<String, Counts> rows() {
    return Collections.unmodifiableSequencedMap(rows);
  }

  /** Returns a group's counts, which are zeros if neither side has it. */
  public Counts of(String group) {
    return rows.getOrDefault(group, NOTHING);
  }

  /** Returns the rows for a terminal, a string for each line. */
  public List<String> table() {
    Table table =
        new Table(grouping.heading(), "Gold", "System", "Correct", "Precision", "Recall", "F1");
    rows.forEach(
        (name, row) ->
            table.add(
                name,
                row.gold(),
                row.system(),
                row.correct(),
                row.precision(),
                row.recall(),
                row.f1()));
    return withNote(table, copied);
  }

  /** Returns a JSON object from each group to its unrounded precision, recall and F1 in percent. */
  public String json() {
    ObjectNode json = Json.object();
    rows.forEach((name, row) -> json.set(name, rates(row)));
    return json.toString();
  }

  /** As {@link #table}, with this system as A beside another one, B. */
  public List<String> tableBeside(Breakdown b) {
    Table table = new Table(grouping.heading(), "Gold", "F1 of A", "F1 of B", "B - A");
    for (String name : groups(List.of(this, b))) {
      double first = of(name).f1();
      double second = b.of(name).f1();
      table.add(name, of(name).gold(), first, second, Table.signed(second - first));
    }
    return withNote(table, copied || b.copied);
  }

  /** As {@link #json}, with each group's rates under {@code "a"} and {@code "b"}. */
  public String jsonBeside(Breakdown b) {
    ObjectNode json = Json.object();
    for (String name : groups(List.of(this, b))) {
      ObjectNode pair = json.putObject(name);
      pair.set("a", rates(of(name)));
      pair.set("b", rates(b.of(name)));
    }
    return json.toString();
  }

  /** The groups of any of them, in the first one's order. */
  static List<String> groups(List<Breakdown> systems) {
    Breakdown first = systems.getFirst();
    Stream<String> all = systems.stream().flatMap(system -> system.rows.keySet().stream());
    return all.distinct().sorted(order(first.grouping, first.rows)).toList();
  }

  private static Comparator<String> order(Grouping grouping, Map<String, Counts> groups) {
    return switch (grouping) {
      case ARC_LENGTH, SENTENCE_LENGTH -> Lengths.ORDER;
      case LABEL, TAG, UPOS ->
          Comparator.<String>comparingDouble(name -> groups.getOrDefault(name, NOTHING).f1())
              .thenComparingInt(name -> -groups.getOrDefault(name, NOTHING).gold())
              .thenComparing(Comparator.naturalOrder());
    };
  }

  private static ObjectNode rates(Counts row) {
    return Json.object()
        .put("precision", row.precision())
        .put("recall", row.recall())
        .put("f1", row.f1());
  }

  private static List<String> withNote(Table table, boolean copied) {
    List<String> lines = new ArrayList<>(table.lines());
    if (copied) {
      lines.add("These scores rest on columns that the parser copied from its input.");
    }
    return lines;
  }
}
