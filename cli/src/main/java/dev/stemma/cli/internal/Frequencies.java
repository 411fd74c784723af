package dev.stemma.cli.internal;

import dev.stemma.parser.TableWriter;
import dev.stemma.parser.TextOutput;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** How often each combination of some values occurs. */
final class Frequencies {
  private final List<String> keys;
  private final Map<List<String>, Long> counts = new LinkedHashMap<>();

  Frequencies(List<String> keys) {
    this.keys = keys;
  }

  void add(List<String> values) {
    counts.merge(values, 1L, Long::sum);
  }

  /** The commonest first, and equals in the order in which they came. */
  void write(Streams streams, OutputFlag target, boolean asCsv) {
    var rows = new ArrayList<>(counts.entrySet());
    rows.sort(Map.Entry.<List<String>, Long>comparingByValue().reversed());
    if (asCsv) {
      try (TableWriter table = target.table(streams, and(keys, "count"))) {
        rows.forEach(row -> table.write(and(row.getKey(), row.getValue().toString())));
        table.finish();
      }
    } else {
      try (TextOutput out = target.text(streams)) {
        for (var row : rows) {
          out.accept("%7d  ".formatted(row.getValue()));
          out.showLine(row.getKey());
        }
        out.commit();
      }
    }
  }

  private static List<String> and(List<String> cells, String last) {
    return Stream.concat(cells.stream(), Stream.of(last)).toList();
  }
}
