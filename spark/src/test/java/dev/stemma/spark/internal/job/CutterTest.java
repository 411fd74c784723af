package dev.stemma.spark.internal.job;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CutterTest {
  /** In these tests each character stands for one byte. */
  private static final String MARK = new String("\uFEFF".getBytes(UTF_8), ISO_8859_1);

  private static final String FIRST_WORD = "1\ta" + "\t_".repeat(8);
  private static final String SECOND_WORD = "2\tb" + "\t_".repeat(8);

  private record Part(long firstLine, String bytes) {}

  @ParameterizedTest
  @EnumSource(names = {"CONLLU", "TOKENS"})
  void shardsReadAsTheWholeFileDoes(InputFormat format) {
    List<String> lines =
        List.of(
            "",
            "",
            "",
            " \t",
            MARK,
            "# c",
            FIRST_WORD,
            FIRST_WORD,
            MARK + FIRST_WORD,
            SECOND_WORD,
            "BZh9",
            "\u00ff\u00fe",
            "\u00e2");
    List<String> breaks = List.of("\n", "\n", "\r\n", "\r", "");
    RandomGenerator random = new SplittableRandom(3);
    int cuts = 0;
    for (int i = 0; i < 150; i++) {
      StringBuilder file = new StringBuilder();
      for (int line = 0; line < 25; line++) {
        file.append(lines.get(random.nextInt(lines.size())))
            .append(breaks.get(random.nextInt(breaks.size())));
      }
      List<Part> parts = cut(file.toString(), UTF_8, format, random.nextInt(1, 60));
      cuts += parts.size() - 1;

      assertThat(String.join("", parts.stream().map(Part::bytes).toList()))
          .isEqualTo(file.toString());
      assertThat(parts.stream().flatMap(part -> read(part, format).stream()).toList())
          .isEqualTo(read(new Part(1, file.toString()), format));
    }
    assertThat(cuts).isGreaterThan(300);
  }

  @Test
  void conlluPlusStaysWithItsHeader() {
    assertThat(cut("# global.columns = FORM\na\n\nb\n\n", UTF_8, InputFormat.CONLLU, 1)).hasSize(1);
  }

  @Test
  void textIsCutOnlyAfterBlankLines() {
    assertThat(cut("a\r\nb\r\n \r\nc\rd\r\re", UTF_8, InputFormat.TEXT, 1))
        .containsExactly(new Part(1, "a\r\nb\r\n \r\n"), new Part(4, "c\rd\r\r"), new Part(7, "e"));
    assertThat(cut("a b\r\n".repeat(50_000), UTF_8, InputFormat.TEXT, 1)).hasSize(1);
  }

  @Test
  void aCrlfAcrossTwoBlocksIsOneLineBreak() {
    String first = "a".repeat((1 << 16) - 1) + "\r\n";
    assertThat(cut(first + "b", UTF_8, InputFormat.LINES, 1))
        .containsExactly(new Part(1, first), new Part(2, "b"));
  }

  @Test
  void onlyEncodingsWhoseLineBreaksShowAreCut() {
    assertThat(cut("a\n\u00e9\n", ISO_8859_1, InputFormat.LINES, 1)).hasSize(2);
    assertThat(cut("a\0\n\0b\0\n\0", UTF_16LE, InputFormat.LINES, 1)).hasSize(1);
  }

  private static List<Part> cut(String bytes, Charset charset, InputFormat format, long size) {
    Cutter cutter = new Cutter(source(bytes, charset), format, size);
    List<Part> parts = new ArrayList<>();
    for (Cutter.Block block = cutter.next(); block != null; block = cutter.next()) {
      String before = block.shard() < parts.size() ? parts.removeLast().bytes() : "";
      parts.add(new Part(block.firstLine(), before + new String(block.bytes(), ISO_8859_1)));
    }
    return parts;
  }

  /** Each sentence's words, or its refusal with its line. */
  private static List<String> read(Part part, InputFormat format) {
    return Input.ofPart(source(part.bytes(), UTF_8), "file", part.firstLine(), 1)
        .withFormat(format)
        .entries()
        .map(entry -> entry.toConllu().replaceFirst("# sent_id.*", ""))
        .toList();
  }

  private static Input.Content source(String bytes, Charset charset) {
    return new Input.Content(new ByteArrayInputStream(bytes.getBytes(ISO_8859_1)), charset);
  }
}
