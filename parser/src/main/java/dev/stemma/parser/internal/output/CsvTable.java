package dev.stemma.parser.internal.output;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.internal.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;

/**
 * Writes CSV in which no cell is a formula. A row may bring further columns by name. The header
 * waits for the first rows' names, and those that come later share a last column, as JSON.
 */
public final class CsvTable {
  private static final int ROWS_BEFORE_HEADER = 1_000;
  private static final String OTHER = "other";
  private static final CSVFormat FORMAT = CSVFormat.RFC4180;

  /** A cell that starts with our apostrophe gets another, so that one can always be taken off. */
  private static final Pattern FORMULA = Pattern.compile("(?U)'*+\\s*+[-+=@＝＋－＠]");

  private static final Pattern HARMLESS =
      Pattern.compile("[-+]++|[=@]|[-+]\\d*+\\.?\\d*+(?<=\\d)([eE][-+]?\\d++)?");

  /** Rows that begin alike, as CSV without their further columns. */
  private record Rows(String start, List<String> rests, Map<String, String> further) {}

  private final Consumer<String> out;
  private final List<String> columns;
  private final Set<String> further = new LinkedHashSet<>();
  private final List<Rows> waiting = new ArrayList<>();
  private int rowsWaiting;
  private boolean begun;
  private boolean hasOther;

  public CsvTable(Consumer<String> out, List<String> columns) {
    this.out = out;
    this.columns = List.copyOf(columns);
  }

  /** A row of a table that has no further columns. */
  public void write(List<?> cells) {
    begin();
    write(cells, Map.of());
  }

  public void write(List<?> cells, Map<String, String> named) {
    if (cells.size() != columns.size()) {
      throw new IllegalArgumentException(cells.size() + " cells for the columns " + columns);
    }
    writeRows(print(cells, true), List.of(""), named);
  }

  /** Writes a row for each rest. Any thread may have made them, with {@link #laterCells}. */
  void writeRows(String start, List<String> rests, Map<String, String> named) {
    if (begun) {
      print(new Rows(start, rests, named));
      return;
    }
    hasOther = true;
    further.addAll(named.keySet());
    waiting.add(new Rows(start, rests, Map.copyOf(named)));
    rowsWaiting += rests.size();
    if (rowsWaiting > ROWS_BEFORE_HEADER) {
      flush();
    }
  }

  static String firstCell(Object cell) {
    return print(List.of(cell), true);
  }

  /** Each with the comma before it. */
  static String laterCells(List<?> cells) {
    return print(cells, false);
  }

  /** Writes the rows that wait, though more may come. */
  public void flush() {
    if (!waiting.isEmpty()) {
      begin();
    }
  }

  public void end() {
    begin();
  }

  private void begin() {
    if (begun) {
      return;
    }
    begun = true;
    List<String> names = new ArrayList<>(columns);
    for (String name : further) {
      names.add(columns.contains(name) || name.equals(OTHER) ? "meta::" + name : name);
    }
    if (hasOther) {
      names.add(OTHER);
    }
    out.accept("\uFEFF"); // Without the mark, Excel reads UTF-8 as another encoding.
    out.accept(print(names, true) + "\n");
    waiting.forEach(this::print);
    waiting.clear();
  }

  private void print(Rows row) {
    List<Object> cells = new ArrayList<>();
    further.forEach(name -> cells.add(row.further.getOrDefault(name, "")));
    ObjectNode late = Json.object();
    row.further.forEach(
        (name, value) -> {
          if (!further.contains(name)) {
            late.put(name, value);
          }
        });
    if (hasOther) {
      cells.add(late.isEmpty() ? "" : late.toString());
    } else if (!late.isEmpty()) {
      throw new IllegalStateException("The header has been written without " + late);
    }
    String end = laterCells(cells) + "\n";
    row.rests.forEach(rest -> out.accept(row.start + rest + end));
  }

  private static String print(List<?> cells, boolean startsRow) {
    StringBuilder line = new StringBuilder();
    try {
      for (int i = 0; i < cells.size(); i++) {
        FORMAT.print(plain(cells.get(i).toString()), line, startsRow && i == 0);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return line.toString();
  }

  private static String plain(String cell) {
    return FORMULA.matcher(cell).lookingAt() && !HARMLESS.matcher(cell).matches()
        ? "'" + cell
        : cell;
  }
}
