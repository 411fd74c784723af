package dev.stemma.kernels.internal.cpu;

import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.LoopEmitter;
import dev.stemma.kernels.internal.cpu.loop.LoopTrial;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.Expression;

/** Copies that lay operands out as a {@link MicroKernel} reads them fastest. */
public interface Packing {
  /** Rows are transposed this many at a time, and no vector has more lanes. */
  int GROUP = 16;

  /** Rows of a weight lie pages apart, where the processor does not fetch ahead by itself. */
  int ROWS_AHEAD = 16;

  /** The loop of {@link #copy}. Between its source and its target come the rows to fetch ahead. */
  static Routine copyRows(LoopEmitter target) {
    Loop f = Loop.ofRows("copy rows");
    Expression element = f.input();
    f.pointer().prefetch();
    f.pointer().storePadded(element);
    return LoopTrial.compile(target, f);
  }

  /** Copies [rows, columns], and pads each row with zeros to whole vectors. */
  void copy(long from, long fromRow, int rows, int columns, long to, long toRow);

  /**
   * Copies [rows, columns] to [columns, rows]. The new rows need room for whole groups, and are
   * padded to that with their last element.
   */
  void transpose(long from, long fromRow, int rows, int columns, long to, long toRow);

  /** So many elements, rounded up to whole groups. */
  static int grouped(int elements) {
    return (elements + GROUP - 1) & -GROUP;
  }
}
