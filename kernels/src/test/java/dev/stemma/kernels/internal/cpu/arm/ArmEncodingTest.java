package dev.stemma.kernels.internal.cpu.arm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Every instruction against LLVM's assembler, twice, so that each bit of each field is both set and
 * clear. After a change of {@link ArmOp}, the external test records anew with -Dencodings.update.
 */
class ArmEncodingTest {
  private static final Path RECORD = Path.of("src/test/resources/aarch64-encodings.txt");

  private final List<String> texts = new ArrayList<>();
  private final List<String> ours = new ArrayList<>();

  ArmEncodingTest() {
    for (ArmOp op : ArmOp.values()) {
      encode(op, 0b10101, 0b01010, 0b11001, 0x5555_5555);
      encode(op, 0b01010, 0b10101, 0b00110, 0xAAAA_AAAA);
    }
  }

  @Test
  void allAreAsLlvmRecordedThem() throws IOException {
    assertThat(ours).containsExactlyElementsOf(Files.readAllLines(RECORD));
  }

  @Test
  @Tag("external")
  void theRecordIsLlvms() throws Exception {
    Iterator<String> text = texts.iterator();
    List<String> theirs =
        Pattern.compile("encoding: \\[(.*)]")
            .matcher(Llvm.run("llvm-mc", texts, "-triple=aarch64", "-show-encoding"))
            .results()
            .map(bytes -> bytes.group(1).replaceAll("0x|,", "") + "  " + text.next())
            .toList();
    if (System.getProperty("encodings.update") != null) {
      Files.write(RECORD, theirs);
    }
    assertThat(Files.readAllLines(RECORD)).hasSameSizeAs(texts).isEqualTo(theirs);
  }

  @Test
  void aNumberThatDoesNotFitIsRefused() {
    ArmAssembler x = new ArmAssembler(0);
    assertThatThrownBy(() -> x.add(0, 0, 4096)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> x.immediate(ArmOp.LDR_Q, 0, 0, 8))
        .isInstanceOf(IllegalArgumentException.class);
  }

  private void encode(ArmOp op, int d, int n, int m, int pattern) {
    String syntax = op.syntax;
    ArmAssembler x = new ArmAssembler(0);
    int start = x.here();
    int number = 0;
    if (syntax.contains("#I")) {
      number = (pattern & 0xFFF) * op.unit;
      x.immediate(op, d, n, number);
    } else if (syntax.contains("#P")) {
      number = (pattern & 0x3F) * op.unit;
      x.pair(op, d, m, n, number);
    } else if (syntax.contains("#S")) {
      number = pattern & 31;
      x.shift(op, d, n, number);
    } else if (syntax.contains("#K")) {
      number = pattern & 0xFFFF;
      x.set(d, number);
    } else if (syntax.contains("#L")) {
      number = pattern << 13 >> 11;
      x.relative(op, syntax.contains("D") ? d : 0, start + number);
    } else {
      x.op(
          op,
          syntax.contains("D") ? d : 0,
          syntax.contains("N") ? n : 0,
          syntax.contains("M") ? m : 0);
    }
    String text =
        syntax
            .replace("D", "" + d)
            .replace("N", "" + n)
            .replaceAll("[MT]", "" + m)
            .replaceAll("[IPSKL]", "" + number);
    texts.add(text);
    ours.add(HexFormat.of().formatHex(x.finish().bytes(), start, start + 4) + "  " + text);
  }
}
