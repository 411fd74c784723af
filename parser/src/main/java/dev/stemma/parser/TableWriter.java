package dev.stemma.parser;

import dev.stemma.parser.internal.output.CsvTable;
import dev.stemma.tensor.InvalidInputException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Writes CSV that opens rightly in a spreadsheet, pandas and R: UTF-8 with a byte order mark. A
 * cell that a spreadsheet would take for a formula gets an apostrophe before it.
 */
public final class TableWriter implements AutoCloseable {
  private final TextOutput out;
  private final CsvTable table;

  private TableWriter(TextOutput out, List<String> columns) {
    this.out = out;
    this.table = new CsvTable(out, columns);
  }

  /**
   * Writes a file, as {@link SentenceWriter#open} does.
   *
   * @throws InvalidInputException if it cannot be written there
   */
  public static TableWriter open(Path file, List<String> columns) {
    return new TableWriter(TextOutput.open(file), columns);
  }

  /** Writes to a stream, which stays open. Messages call it {@code name}. */
  public static TableWriter of(OutputStream out, String name, List<String> columns) {
    return new TableWriter(TextOutput.of(out, name), columns);
  }

  /** Writes a row, with one cell for each column. */
  public void write(List<?> cells) {
    table.write(cells);
  }

  /**
   * Writes a row of a table whose rows bring further columns by name, such as {@link
   * DocumentHeader#meta}. The header waits for the names in the first 1,000 rows. A last column,
   * {@code other}, holds any later names with their cells, as JSON.
   */
  public void write(List<?> cells, Map<String, String> further) {
    table.write(cells, further);
  }

  /** Hands on what has been written so far. */
  public void flush() {
    table.flush();
    out.flush();
  }

  /** Declares the output complete. */
  public void finish() {
    table.end();
    out.commit();
  }

  /** Before {@link #finish}, this drops a file, and ends a stream after what has been written. */
  @Override
  public void close() {
    try (out) {
      table.flush();
    }
  }
}
