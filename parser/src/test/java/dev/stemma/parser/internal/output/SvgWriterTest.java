package dev.stemma.parser.internal.output;

import static dev.stemma.parser.OutputFormat.SVG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.Rejected;
import dev.stemma.parser.SentenceWriter;
import dev.stemma.tensor.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

class SvgWriterTest {
  @Test
  void theTreeIsAboveTheWordsAndTheGraphBelow() throws Exception {
    Document svg = drawn(Written.GAPPING);
    Element empty =
        all(svg, "text").stream()
            .filter(e -> e.getTextContent().equals("∅"))
            .findFirst()
            .orElseThrow();
    Map<String, Integer> kinds = new HashMap<>();
    for (Element arc : all(svg, "g")) {
      String kind = arc.getAttribute("class");
      kinds.merge(kind, 1, Integer::sum);
      int label = number((Element) arc.getElementsByTagName("text").item(0), "y");
      assertThat(label < number(empty, "y")).as(kind).isEqualTo(kind.startsWith("basic"));
    }
    assertThat(kinds)
        .isEqualTo(Map.of("basic", 6, "basic doubtful", 1, "enhanced", 4, "enhanced added", 4));
  }

  @Test
  void labelsNeverOverlapAndStayInTheFigure() throws Exception {
    Random random = new Random(1);
    for (int round = 0; round < 20; round++) {
      int words = 2 + random.nextInt(12);
      Document svg =
          drawn(
              Written.tree(words, id -> (id + 1 + random.nextInt(words)) % (words + 1))
                  .replace("dep", "a:long:label"));
      List<Element> labels = all(svg, "rect").subList(1, words + 1);
      for (Element a : labels) {
        assertThat(number(a, "x"))
            .isBetween(0, number(svg.getDocumentElement(), "width") - number(a, "width"));
        assertThat(labels)
            .filteredOn(b -> number(a, "y") == number(b, "y"))
            .filteredOn(
                b ->
                    number(a, "x") <= number(b, "x")
                        && number(b, "x") < number(a, "x") + number(a, "width"))
            .containsExactly(a);
      }
    }
  }

  @Test
  void anyTextStaysText() throws Exception {
    Document svg = drawn(Written.hostile());
    assertThat(all(svg, "svg")).hasSize(3);
    assertThat(all(svg, "g")).hasSize(4);
    assertThat(all(svg, "script")).isEmpty();
    assertThat(svg.getDocumentElement().getTextContent())
        .contains("<U+FFFF></text><script>\"&]]>", "error = in:6:");
  }

  @Test
  void noSentenceNoTreeAndTheLongestTreesAreAllWellFormed() throws Exception {
    assertThat(all(drawn(""), "text")).isEmpty();
    assertThat(all(drawn("1 Dogs _ _ _ _ _ _ _ _\n"), "g")).isEmpty();
    String longest =
        Written.tree(2000, id -> id - 1) + "\n" + Written.tree(2000, id -> id == 1 ? 0 : 1);
    assertThat(all(drawn(longest), "g")).hasSize(4000);
  }

  @Test
  void aDrawingOverTheLimitIsRefused() {
    SentenceWriter writer = SentenceWriter.of(OutputStream.nullOutputStream(), "out", SVG);
    Rejected large = new Rejected("\"".repeat(1 << 20), "", false);
    writer.write(large);
    writer.write(large);
    assertThatThrownBy(() -> writer.write(large))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("32 Mi characters of SVG after 2 sentences");
  }

  private static Document drawn(String rows) throws Exception {
    byte[] bytes = Written.as(SVG, rows).getBytes(StandardCharsets.UTF_8);
    return DocumentBuilderFactory.newDefaultNSInstance()
        .newDocumentBuilder()
        .parse(new ByteArrayInputStream(bytes));
  }

  private static List<Element> all(Document svg, String name) {
    NodeList found = svg.getElementsByTagNameNS("http://www.w3.org/2000/svg", name);
    return IntStream.range(0, found.getLength()).mapToObj(i -> (Element) found.item(i)).toList();
  }

  private static int number(Element element, String attribute) {
    return Integer.parseInt(element.getAttribute(attribute));
  }
}
