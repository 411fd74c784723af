package dev.stemma.kernels.internal.cpu.x86;

import dev.stemma.kernels.internal.cpu.Bf16Kernels;
import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.NativeFunction;
import dev.stemma.kernels.internal.cpu.x86.Formula.Value;
import dev.stemma.tensor.DeviceOptions.Precision;

/** Rounds to the nearest bf16 number. The instruction takes subnormal numbers for zero. */
final class GeneratedBf16 implements Bf16Kernels {
  private final MicroKernel microKernel;
  private final NativeFunction round;
  private final NativeFunction pair;

  GeneratedBf16(InstructionSet set) {
    microKernel = new GeneratedMicroKernel(set, Precision.BF16);
    Formula f = Formula.ofRows("round to bf16");
    Value element = f.input();
    f.pointer().prefetch();
    f.pointer().storeBf16(element);
    round = FormulaTrial.compile(f, set.lanes);

    f = Formula.ofRows("pair in bf16");
    Value both = f.input().pairWith(f.input()).apply(Op.VANDPS, f.scalar());
    f.pointer().prefetch();
    f.pointer().prefetch();
    f.pointer().storePadded(both);
    pair = FormulaTrial.compile(f, set.lanes);
  }

  @Override
  public MicroKernel microKernel() {
    return microKernel;
  }

  @Override
  public void round(long from, long fromRow, int rows, int columns, long to, long toRow) {
    round.call(columns, rows, from, fromRow, from + 2 * fromRow, fromRow, to, toRow);
  }

  @Override
  public void pair(long from, long fromRow, int rows, int columns, long to, long toRow) {
    pair(from, fromRow, rows / 2, -1, columns, to, toRow);
    if (rows % 2 == 1) {
      pair(from + (rows - 1) * fromRow, 0, 1, 0xFFFF, columns, to + rows / 2 * toRow, 0);
    }
  }

  private void pair(
      long from, long fromRow, int pairs, int kept, int columns, long to, long toRow) {
    long two = 2 * fromRow;
    long ahead = from + GeneratedPacking.ROWS_AHEAD * fromRow;
    pair.call(
        columns,
        pairs,
        from,
        two,
        from + fromRow,
        two,
        kept,
        ahead,
        two,
        ahead + fromRow,
        two,
        to,
        toRow,
        0,
        0,
        0);
  }
}
