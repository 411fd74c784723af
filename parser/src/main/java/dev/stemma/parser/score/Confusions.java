package dev.stemma.parser.score;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.stemma.tensor.internal.Json;
import java.util.List;

/**
 * The labels that a system gave in place of the gold ones.
 *
 * @param rows the commonest first
 */
public record Confusions(List<Row> rows) {
  static final int SHOWN = 20;

  /**
   * One label taken for another.
   *
   * @param gold the right label
   * @param system the label that was given
   * @param count the words that it happened to
   * @param withRightHead those of them whose head is right, so that the label is the only error
   */
  public record Row(String gold, String system, int count, int withRightHead) {}

  /** Copies the list. */
  public Confusions {
    rows = List.copyOf(rows);
  }

  /** Returns the twenty commonest for a terminal, a string for each line. */
  public List<String> table() {
    Table table = new Table("Gold -> system", "Words", "With the right head");
    rows.stream()
        .limit(SHOWN)
        .forEach(row -> table.add(row.gold + " -> " + row.system, row.count, row.withRightHead));
    return table.lines();
  }

  /** Returns all of them as a JSON array of objects. */
  public String json() {
    ArrayNode json = Json.object().arrayNode();
    for (Row row : rows) {
      json.addObject()
          .put("gold", row.gold)
          .put("system", row.system)
          .put("count", row.count)
          .put("withRightHead", row.withRightHead);
    }
    return json.toString();
  }
}
