package dev.stemma.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.InvalidInputException;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,text\na,\"x, \"\"y\"\"\"\nb,z\n",
        "\uFEFFID;Text \r\na;\"x, \"\"y\"\"\"\r\n\r\n  \r\nb;z",
        "id\ttext\ra\tx, \"y\"\rb\tz\r",
        "Report,\n,\nid,text,\na,\"x, \"\"y\"\"\",\nb,z,\n,,\n",
        "sep=,\n# Exported: today\nid, text\na, \"x, \"\"y\"\"\"\nb, z\n",
        "```csv\n\"text\",\"id\"\n\"x, \"\"y\"\"\",a\nz,b\n```\n",
        "{\"id\":\"a\",\"text\":\"x, \\\"y\\\"\"}\n\n{\"Text\":\"z\",\"id\":\"b\"}\n",
        "[{\"id\":\"a\",\"text\":\"x, \\\"y\\\"\"},{\"id\":\"b\",\"text\":\"z\"}]",
        "[\n {\n  \"id\":\"a\",\n  \"text\":\"x, \\\"y\\\"\"\n },\n {\"id\":\"b\",\"text\":\"z\"}\n]\n"
      })
  void aTableIsTheSameHoweverItIsSaved(String table) {
    assertThat(rows(table, "text"))
        .map(row -> row.number() + " " + row.get("id") + " " + row.get("text"))
        .containsExactly("1 a x, \"y\"", "2 b z");
  }

  @Test
  void aScriptsQuotesInTsvAreText() {
    String table =
        "text\tn\n\"Hi,\" I said\t1\n\"open\t2\nit is 5\"\t3\n\"two\r\nlines\"\t4\n\"\t5\n";
    assertThat(rows(table, "text"))
        .map(row -> row.get("text"))
        .containsExactly("\"Hi,\" I said", "\"open", "it is 5\"", "two\r\nlines", "\"");
  }

  @Test
  void columnsByNumberMeanThatThereIsNoHeader() {
    assertThat(rows("a, b, c\tjoy\nd\tfear\n", "1"))
        .map(TableRow::cells)
        .containsExactly(Map.of("1", "a, b, c", "2", "joy"), Map.of("1", "d", "2", "fear"));
  }

  @Test
  void oneColumnKeepsItsCommasAndItsEmptyRows() {
    assertThat(rows("text\na, b\n\n\"c, d\"\n", "text"))
        .map(row -> row.number() + row.get("text") + " " + row.place())
        .containsExactly("1a, b in:2", "3c, d in:4");
  }

  @Test
  void jsonKeepsTheSpellingOfValues() {
    assertThat(rows("{\"text\":\"a\",\"n\":1.50,\"o\":{\"k\":[1]},\"x\":NaN,\"y\":null}", "text"))
        .map(TableRow::cells)
        .containsExactly(Map.of("text", "a", "n", "1.50", "o", "{\"k\":[1]}", "x", "", "y", ""));
  }

  @Test
  void whatCannotBeToldIsRefusedByItsLine() {
    refused("kind,body\ntext,Hello\n", "in:1: there is no column 'text'", "\"kind\", \"body\"");
    refused("id,text\na,b, c\n", "in:2: the header has 2 columns, and this row 3");
    refused("id,text,n\na,b\nc,1\n", "in:2: the header has 3 columns");
    refused("id,text\na,b\nc,\"d\ne,f\n", "in:3: a quote opens a cell");
    refused("text,text\na,b\n", "two columns are named 'text'");
    refused("{\"text\":\"a\"}\n{\"text\":\"b\"\n{}", "in:2: this is not valid JSON");
    refused("{\"body\":\"a\"}\n", "in:1: there is no column 'text'");
    refused("{\"text\":\"\\ud800\"}\n", "unpaired surrogate");
    refused("\n", "the table is empty");
  }

  @Test
  void noCellIsAFormula() {
    List<String> cells = List.of("=1+1", " @a", "-LRB-", "'=a", "'s", "-", "--", "-1.5", "a,\"b");
    assertThat(written(table -> cells.forEach(cell -> table.write(List.of(1, cell)))))
        .isEqualTo(
            "\uFEFFa,b\n1,'=1+1\n1,' @a\n1,'-LRB-\n1,''=a\n1,'s\n1,-\n1,--\n1,-1.5\n1,\"a,\"\"b\"\n");
  }

  @Test
  void aColumnThatComesLateIsNotLost() {
    String text =
        written(
            table -> {
              table.write(List.of(1, 2), Map.of());
              for (int i = 0; i < 1_000; i++) {
                table.write(List.of(1, 2), Map.of("a", "x"));
              }
              table.write(List.of(1, 2), Map.of("late", "y"));
            });
    assertThat(text)
        .startsWith("\uFEFFa,b,meta::a,other\n1,2,,\n1,2,x,\n")
        .endsWith("1,2,,\"{\"\"late\"\":\"\"y\"\"}\"\n");
  }

  private static String written(Consumer<TableWriter> rows) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (TableWriter table = TableWriter.of(out, "out", List.of("a", "b"))) {
      rows.accept(table);
      table.finish();
    }
    return out.toString(StandardCharsets.UTF_8);
  }

  private static void refused(String table, String... parts) {
    assertThatThrownBy(() -> rows(table, "text"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(parts);
  }

  private static List<TableRow> rows(String text, String column) {
    List<TableRow> rows = new ArrayList<>();
    try (TableReader table = Input.ofText(text, "in").table(column)) {
      table.forEach(rows::add);
    }
    return rows;
  }
}
