package dev.stemma.parser;

import dev.stemma.tensor.InvalidInputException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A row of a table.
 *
 * @param number counted from 1, after the header. Blank lines are no rows
 * @param place its file and first line, as {@code reviews.csv:12}
 * @param cells by their columns' names, in order. Each is as it was written, spaces included
 */
public record TableRow(long number, String place, Map<String, String> cells) {
  /** Copies the cells. */
  public TableRow {
    cells = Collections.unmodifiableMap(new LinkedHashMap<>(cells));
  }

  /**
   * Returns the cell of the column with this name in any letter case.
   *
   * @throws InvalidInputException if there is no such column
   */
  public String get(String column) {
    return find(column)
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "%s: there is no column '%s'. The columns are: %s."
                        .formatted(place, column, String.join(", ", cells.keySet()))));
  }

  /** As {@link #get}, for a column that may be missing. */
  public Optional<String> find(String column) {
    return spelling(column).map(cells::get);
  }

  /** Returns a column's name as the table spells it. */
  public Optional<String> spelling(String column) {
    return cells.containsKey(column)
        ? Optional.of(column)
        : cells.keySet().stream().filter(column::equalsIgnoreCase).findFirst();
  }
}
