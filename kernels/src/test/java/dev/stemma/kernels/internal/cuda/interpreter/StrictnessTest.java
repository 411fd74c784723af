package dev.stemma.kernels.internal.cuda.interpreter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each rule of the interpreter, tripped by a kernel that breaks only that one. */
class StrictnessTest {
  /** Two warps. Each thread has 16 bytes of its own at %global, and 16 at %own. */
  private static final String FRAME =
      """
      .visible .entry trial(.param .u64 data)
      {
      .shared .align 16 .f32 elements[256];
      .reg .pred %p;
      .reg .b32 %thread, %own, %other, %r<4>;
      .reg .b64 %first, %global;
      .reg .f32 %f<4>;
      ld.param.u64 %first, [data];
      mov.u32 %thread, %tid.x;
      mad.wide.s32 %global, %thread, 16, %first;
      mad.lo.s32 %own, %thread, 16, elements;
      xor.b32 %other, %own, 512;
      setp.lt.u32 %p, %thread, 5;
      mov.f32 %f0, 1.0;
      BODY
      ret;
      }
      """;

  private static final String FILL = "st.shared.v4.f32 [%own], {%f0, %f0, %f0, %f0};";
  private static final String READ_OWN = "ld.shared.v4.f32 {%f0, %f1, %f2, %f3}, [%own];";
  private static final String READ_OTHER = "ld.shared.v4.f32 {%f0, %f1, %f2, %f3}, [%other];";
  private static final String WRITE = "st.global.v4.f32 [%global], {%f0, %f0, %f0, %f0};";
  private static final String COPY = "cp.async.cg.shared.global [%own], [%global], 16, 16;";
  private static final String WAIT = "cp.async.wait_all;";
  private static final String BARRIER = "bar.sync 0;";
  private static final String MATRICES =
      "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r0, %r1, %r2, %r3}, [%own];";

  private final GlobalMemory memory = new GlobalMemory();
  private final long data = memory.allocate(1024);

  @Test
  void soundKernelsRun() {
    run(WRITE);
    run(COPY, WAIT, READ_OWN, BARRIER, READ_OTHER, MATRICES, BARRIER, FILL);
    run("red.global.add.f32 [%first], %f0;");

    assertThat(Float.intBitsToFloat(memory.get(data))).isEqualTo(65);
  }

  @Test
  void unknownOpcode() {
    trips("unknown opcode sin.approx.f32", "sin.approx.f32 %f1, %f0;");
    trips("unknown register", "add.f32 %f1, %f0, %f4;");
    trips("vector registers", ".reg .v4 .f32 %v;");
  }

  @Test
  void misalignedAccess() {
    trips("misaligned", "st.global.f32 [%global+2], %f0;");
    trips("misaligned", "st.global.v2.b32 [%global+4], {%own, %own};");
    trips("misaligned", FILL.replace("%own", "%own+8"));
    trips("misaligned", FILL, BARRIER, MATRICES.replace("%own", "%own+4"));
    trips("misaligned", "add.s64 %global, %global, 8;", COPY);
  }

  @Test
  void accessOutOfRange() {
    trips("out of range", "st.global.f32 [%global+16], %f0;");
    trips("out of range", "st.shared.f32 [%own+16], %f0;");
    trips("out of range", "cvt.s64.s32 %global, %global;", WRITE);
    memory.free(data);
    trips("out of range", WRITE);
  }

  @Test
  void readOfWhatWasNeverWritten() {
    trips("unwritten global", "ld.global.f32 %f1, [%global];");
    trips("unwritten global", "red.global.add.f32 [%global], %f0;");
    trips("unwritten shared", READ_OWN);
    trips("unwritten register", "@%p mov.f32 %f1, 2.0;", "mov.f32 %f2, %f1;", "neg.f32 %f3, %f2;");
    run(WRITE);
    memory.forgetContents();
    trips("unwritten global", "ld.global.f32 %f1, [%global];");
  }

  @Test
  void copyTargetUsedBeforeItsWait() {
    run(WRITE);

    trips("before its wait", COPY, READ_OWN, WAIT);
    trips("before its wait", COPY, BARRIER, READ_OTHER, WAIT);
    trips("no wait", COPY);
  }

  @Test
  void raceOnSharedMemory() {
    run(WRITE);

    trips("race on shared", FILL, BARRIER, FILL, READ_OTHER);
    trips("race on shared", FILL, BARRIER, READ_OTHER, FILL);
    trips("race on shared", "st.shared.f32 [elements], %f0;");
    trips("race on shared", FILL, MATRICES);
    trips("race on shared", COPY, BARRIER, WAIT, MATRICES);
  }

  @Test
  void raceOnGlobalMemory() {
    run(WRITE);

    trips("race on global", "st.global.f32 [%first], %f0;");
    trips("race on global", WRITE, "ld.global.f32 %f1, [%first];");
    trips("race on global", "ld.global.f32 %f1, [%first];", WRITE);
    trips("race on global", WRITE, "red.global.add.f32 [%first], %f0;");
    trips("race on global", "ld.global.nc.v4.f32 {%f0, %f1, %f2, %f3}, [%global];", WRITE);
  }

  @Test
  void lanesMissingFromAWarpInstruction() {
    String mma =
        "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%f0, %f1, %f2, %f3},"
            + " {%own, %own, %own, %own}, {%own, %own}, {%f0, %f0, %f0, %f0};";

    trips("missing", "@%p shfl.sync.bfly.b32 %f1, %f0, 1, 31, 0xffffffff;");
    trips("missing", "@%p ret;", mma);
    trips("missing", "@%p bra PAST;", MATRICES, "PAST:");
    trips("missing", "@%p " + BARRIER);
    run("@%p bra PAST;", "neg.f32 %f0, %f0;", "PAST:", mma);
  }

  @Test
  void brokenControlFlow() {
    trips("marked as uniform", "@%p bra.uni PAST;", "PAST:");
    trips("same barrier", "setp.lt.u32 %p, %thread, 32;", "@%p ret;", BARRIER);
    trips("endless", "AGAIN:", "bra AGAIN;");
    trips("division by zero", "div.u32 %r0, %own, %thread;");
  }

  @Test
  void launchBeyondTheLimits() {
    Program program = program(WRITE);

    Stream.<Runnable>of(
            () -> new KernelRun(program, 0, 1, 1, 32, 1, 0),
            () -> new KernelRun(program, 1, 65_536, 1, 32, 1, 0),
            () -> new KernelRun(program, 1, 1, 1, 32, 33, 0),
            () -> new KernelRun(program, 1, 1, 1, 32, 1, 99 << 10))
        .forEach(launch -> assertThatThrownBy(launch::run).hasMessageContaining("the limits"));
  }

  private void trips(String rule, String... body) {
    assertThatThrownBy(() -> run(body)).isInstanceOf(Fault.class).hasMessageContaining(rule);
  }

  private void run(String... body) {
    new KernelRun(program(body), 1, 1, 1, 64, 1, 0).run(memory, new long[] {data});
  }

  private static Program program(String... body) {
    return new PtxModule(FRAME.replace("BODY", String.join("\n", body))).program("trial");
  }
}
