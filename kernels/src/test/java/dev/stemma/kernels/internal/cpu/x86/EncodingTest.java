package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.kernels.internal.cpu.x86.Register.R10;
import static dev.stemma.kernels.internal.cpu.x86.Register.R9;
import static dev.stemma.kernels.internal.cpu.x86.Register.RAX;
import static dev.stemma.kernels.internal.cpu.x86.Register.RBX;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The expected bytes are those that GNU objdump reads as the instruction named beside them. */
class EncodingTest {
  private static String encode(int lanes, Consumer<Assembler> instruction) {
    Assembler x = new Assembler(lanes);
    int start = x.here();
    instruction.accept(x);
    int end = x.here();
    return HexFormat.of().formatHex(x.finish().bytes(), start, end);
  }

  /** Few machines that run the tests have AMX, so its instructions are held here. */
  @Test
  void amx() {
    // ldtilecfg [rax]; tilezero tmm3; tilerelease
    assertThat(encode(16, x -> x.tile(Op.LDTILECFG, 0, RAX.at(0)))).isEqualTo("c4e278490420");
    assertThat(encode(16, x -> x.tile(Op.TILEZERO, 3, 0, 0))).isEqualTo("c4e27b49d8");
    assertThat(encode(16, x -> x.tile(Op.TILERELEASE, 0, 0, 0))).isEqualTo("c4e27849c0");
    // tileloadd tmm7, [rbx + r9 + 64]; tilestored [rax + r10], tmm2
    assertThat(encode(16, x -> x.tile(Op.TILELOADD, 7, RBX.at(R9, 1).plus(64))))
        .isEqualTo("c4a27b4bbc0b40000000");
    assertThat(encode(16, x -> x.tile(Op.TILESTORED, 2, RAX.at(R10, 1)))).isEqualTo("c4a27a4b1410");
    // tdpbsud tmm1, tmm4, tmm7; tdpbf16ps tmm2, tmm5, tmm6
    assertThat(encode(16, x -> x.tile(Op.TDPBSUD, 1, 4, 7))).isEqualTo("c4e2425ecc");
    assertThat(encode(16, x -> x.tile(Op.TDPBF16PS, 2, 5, 6))).isEqualTo("c4e24a5cd5");
  }

  @Test
  void theUpperRegistersOfBothEncodings() {
    // vpdpbusd zmm23, zmm27, zmm28; vfmadd231ps ymm11, ymm13, ymm14
    assertThat(encode(16, x -> x.op(Op.VPDPBUSD, 23, 27, 28))).isEqualTo("6282254050fc");
    assertThat(encode(8, x -> x.op(Op.VFMADD231PS, 11, 13, 14))).isEqualTo("c44215b8de");
  }
}
