package dev.stemma.parser;

import dev.stemma.parser.internal.io.TableRows;
import dev.stemma.tensor.InvalidInputException;
import java.util.Iterator;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The rows of a CSV, TSV or JSONL file, which can be read once. TableRows with nothing in them are
 * left out, and a bad one throws {@link InvalidInputException}.
 *
 * {@snippet :
 * try (TableReader table = Input.of(Path.of("reviews.csv")).table("text", "stars")) {
 *   for (TableRow row : table) {
 *     System.out.println(row.get("stars"));
 *   }
 * }
 * }
 */
public final class TableReader implements Iterable<TableRow>, AutoCloseable {
  private final TableRows rows;

  TableReader(TableRows rows) {
    this.rows = rows;
  }

  @Override
  public Iterator<TableRow> iterator() {
    return Stream.generate(rows::next).takeWhile(Objects::nonNull).iterator();
  }

  @Override
  public void close() {
    rows.close();
  }
}
