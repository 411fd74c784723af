package dev.stemma.parser.internal.io;

import static dev.stemma.parser.InputFormat.TOKENS;
import static dev.stemma.parser.internal.io.Texts.read;
import static dev.stemma.parser.internal.io.Texts.refusals;
import static dev.stemma.parser.internal.io.Texts.sentence;
import static dev.stemma.parser.internal.io.Texts.written;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Entry;
import dev.stemma.parser.Input;
import dev.stemma.parser.Rejected;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TokensReaderTest {
  @Test
  void splitsAtUnicodeWhiteSpaceAndNumbersTheSentences() {
    List<Entry> entries = read("\uFEFF # _\t\u200B\u00A0a\u2028\u001F \r\n\n\u3000\nEnd", TOKENS);
    assertThat(entries).hasSize(2);
    assertThat(sentence(entries.getFirst()).forms())
        .containsExactly("#", "_", "\u200B", "a", "\u001F");
    assertThat(sentence(entries.getFirst()).comments())
        .containsExactly("# sent_id = 1", "# text = # _ \u200B a \u001F");
    assertThat(written(entries))
        .endsWith(Texts.rows("# sent_id = 2\n# text = End\n1 End _ _ _ _ _ _ _ _\n\n"));
    assertThat(Texts.place("\r\n\n\u3000\nEnd", TOKENS).ofWord(1)).isEqualTo("in:4");
  }

  @Test
  void aPartNumbersOnFromEarlierOnes() {
    var content =
        new Input.Content(new ByteArrayInputStream(new byte[] {'a'}), StandardCharsets.UTF_8);
    List<Entry> entries = Texts.all(Input.ofPart(content, "in", 7, 42).withFormat(TOKENS));
    assertThat(sentence(entries.getFirst()).comment("sent_id")).contains("42");
  }

  @Test
  void passesTooManyWordsThroughAsConllu() {
    List<Entry> entries = read("w  ".repeat(2_001) + "\n" + "w ".repeat(2_000), TOKENS);
    String message = "in:1: " + Limits.TOO_MANY_WORDS;
    assertThat(written(entries.subList(0, 1)))
        .isEqualTo(
            "# error = "
                + message
                + "\n# sent_id = 1\n# text ="
                + " w".repeat(2_001)
                + "\n"
                + Texts.unannotated(2_001)
                + "\n");
    assertThat(sentence(entries.get(1)).words()).hasSize(2_000);
  }

  @Test
  void passesAnOverlongLineThroughWithItsWordsWhole() {
    String huge = "x😀".repeat(4 << 20);
    List<Entry> entries = read("a " + huge + " b\nNext", TOKENS);
    assertThat(refusals(entries)).containsExactly("in:1: " + Limits.LINE_TOO_LONG);
    assertThat(
            written(entries)
                .lines()
                .filter(line -> line.contains("\t"))
                .map(line -> line.split("\t", -1)[1]))
        .containsExactly("a", huge, "b", "Next");
  }

  /** An endless line: parts must come out without the reader waiting for its end. */
  @Test
  void streamsALineWithNoEnd() {
    InputStream endless =
        new InputStream() {
          @Override
          public int read() {
            return 'x';
          }

          @Override
          public int read(byte[] into, int offset, int length) {
            Arrays.fill(into, offset, offset + length, (byte) 'x');
            return length;
          }
        };
    try (Stream<Entry> entries = Input.of(endless, "in").withFormat(TOKENS).entries()) {
      Iterator<Entry> reader = entries.iterator();
      assertThat(((Rejected) reader.next()).lines().length()).isLessThan(17 << 20);
      assertThat(((Rejected) reader.next()).lines().length()).isLessThan(2 << 20);
    }
  }

  @Test
  void refusesOnlyTheLineWithBadBytes() {
    List<Entry> entries = read("a\ré b\rc".getBytes(StandardCharsets.ISO_8859_1), TOKENS, null);
    assertThat(refusals(entries)).singleElement().asString().startsWith("in:2: \\xE9");
    assertThat(written(entries)).contains("1\t\\xE9\t", "2\tb\t");
    assertThat(sentence(entries.getLast()).forms()).containsExactly("c");
  }
}
