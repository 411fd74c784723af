package dev.stemma.kernels.internal.cpu.x86;

import static dev.stemma.tensor.spi.Primitive.SUBTRACT_INTS;
import static dev.stemma.tensor.spi.Primitive.XOR;

import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.generated.MachineCode;
import dev.stemma.kernels.internal.cpu.generated.Target;
import dev.stemma.kernels.internal.cpu.generated.TileShape;
import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.LoopTrial;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Expression;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** The instructions that kernels are generated for. Each has those of its {@link #base}. */
public enum InstructionSet implements Target {
  /** With FMA: Haswell and Zen 1 to 3. */
  AVX2(8),
  /** Alder Lake. */
  AVX_VNNI(8),
  /** The parts F, DQ, BW and VL: Skylake Xeons. */
  AVX512(16),
  /** Cascade Lake and Ice Lake. */
  AVX512_VNNI(16),
  /** Zen 4 and 5. */
  AVX512_BF16(16),
  /** Sapphire Rapids and later. */
  AMX(16);

  final int lanes;

  InstructionSet(int lanes) {
    this.lanes = lanes;
  }

  @Override
  public @Nullable InstructionSet base() {
    return switch (this) {
      case AVX2 -> null;
      case AVX_VNNI, AVX512 -> AVX2;
      case AVX512_VNNI -> AVX512;
      case AVX512_BF16 -> AVX512_VNNI;
      case AMX -> AVX512_BF16;
    };
  }

  @Override
  public boolean multiplies(Precision precision) {
    return precision != Precision.BF16 || this == AVX512_BF16 || this == AMX;
  }

  boolean hasVnni() {
    return this != AVX2 && this != AVX512;
  }

  boolean addsGroups(Precision precision) {
    return precision.isForInference() && !hasVnni();
  }

  boolean usesAmx(Precision precision) {
    return this == AMX && (precision == Precision.BF16 || precision == Precision.INT8);
  }

  /**
   * Intel's vector instruction for bf16 does no more in a cycle than its multiply-add. Without
   * VNNI, int16 takes a multiplication and an addition, for which Skylake's wide vectors lack the
   * ports.
   */
  @Override
  public boolean gainsBy(Precision precision) {
    return precision == Precision.BF16
        ? this == AMX || (this == AVX512_BF16 && !Processor.isIntels())
        : hasVnni() || (this == AVX2 && Processor.hasTwoIntegerMultipliers());
  }

  /**
   * Zen 4 and 5 have four vector units, of which two multiply. Intel's wide cores have only two.
   */
  @Override
  public boolean usesWinograd(Precision precision) {
    return (precision == Precision.INT7 || precision == Precision.INT16)
        && lanes == 16
        && hasVnni()
        && !Processor.isIntels();
  }

  @Override
  public Precision tilesFor(Precision precision) {
    return usesWinograd(precision) || addsGroups(precision)
        ? precision
        : Target.super.tilesFor(precision);
  }

  @Override
  public int lanes() {
    return lanes;
  }

  @Override
  public int tileVectors() {
    return lanes == 16 ? 4 : 2;
  }

  /** A Xeon's wide tile waits for memory in a deeper pass. */
  @Override
  public int deepestPass() {
    return lanes == 16 && Processor.isIntels() ? 384 : Target.super.deepestPass();
  }

  /** Without VNNI, two products are summed in 16 bits, which two digits of 8 bits may overflow. */
  @Override
  public int digitBits(Precision precision) {
    return usesWinograd(precision) || (precision == Precision.INT8 && !hasVnni()) ? 7 : 8;
  }

  @Override
  public MachineCode loop(Loop loop) {
    return LoopGenerator.generate(loop, lanes);
  }

  @Override
  public MachineCode tile(TileShape shape) {
    return new TileGenerator(this, shape).generate();
  }

  @Override
  public MachineCode transposition() {
    return Transposition.code(lanes);
  }

  @Override
  public MachineCode outlierSearch() {
    return OutlierSearch.code();
  }

  @Override
  public @Nullable MachineCode rowTerms(Precision precision) {
    return usesWinograd(precision)
        ? Winograd.rowTerms(precision)
        : addsGroups(precision) ? GroupSums.of(precision).ofTile() : null;
  }

  @Override
  public @Nullable MachineCode panelTerms(Precision precision) {
    return usesWinograd(precision)
        ? Winograd.columnTerms(precision, tileVectors())
        : addsGroups(precision) ? GroupSums.of(precision).ofPanel(tileVectors() * lanes) : null;
  }

  /**
   * Adds an offset to each weight in bytes, since one factor of the instruction must have no sign.
   */
  @Override
  public @Nullable Routine arrangement(Precision precision) {
    if (!precision.isForInference()) {
      return null;
    }
    Loop f = Loop.ofRun("offset weights");
    Expression unsigned = f.input().apply(XOR, Loop.integer(0x80808080));
    int less = addsGroups(precision) ? 128 - GroupSums.of(precision).offset() : 0;
    return LoopTrial.compile(
        this, f.output(unsigned.apply(SUBTRACT_INTS, Loop.integer(less * 0x01010101))));
  }

  @Override
  public @Nullable MicroKernel bareSums(Precision precision) {
    return usesAmx(precision) ? AmxGenerator.sums(precision) : null;
  }

  @Override
  public DoubleSupplier peak(Precision precision) {
    return PeakGenerator.peak(this, precision);
  }

  @Override
  public String toString() {
    return name().replace('_', '-');
  }
}
