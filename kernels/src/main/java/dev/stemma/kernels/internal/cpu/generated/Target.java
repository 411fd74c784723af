package dev.stemma.kernels.internal.cpu.generated;

import dev.stemma.kernels.internal.cpu.MicroKernel;
import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.LoopEmitter;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** An instruction set: its traits, and the few functions that must be written for it. */
public interface Target extends LoopEmitter {
  /** What is left if this one's own instructions cannot be used. */
  @Nullable Target base();

  boolean multiplies(Precision precision);

  /** Whether it has products in bf16 or int16, and they are faster than in fp32. */
  boolean gainsBy(Precision precision);

  /**
   * The precision of the tiles that serve one. Those of int8 serve int7, unless it has faster ones.
   */
  default Precision tilesFor(Precision precision) {
    return precision == Precision.INT7 ? Precision.INT8 : precision;
  }

  /** Whether these tiles trade multiplications for additions, by Winograd's inner product. */
  default boolean usesWinograd(Precision precision) {
    return false;
  }

  /** The vectors in a row of the widest tile: its sums take three quarters of the registers. */
  int tileVectors();

  /** The most steps that one pass of a product should cover. */
  default int deepestPass() {
    return 768;
  }

  /** The bits that every low digit may fill. A high digit counts 2 to this power. */
  default int digitBits(Precision precision) {
    return Byte.SIZE;
  }

  /** The steps that one instruction covers. A panel has each column's steps in such runs. */
  default int stepsTogether(Precision precision) {
    return 1;
  }

  MachineCode loop(Loop loop);

  @Override
  default Routine emit(Loop loop) {
    return loop(loop).load();
  }

  MachineCode tile(TileShape shape);

  /**
   * Transposes as many rows as a vector has lanes, and repeats the last if there are fewer. Takes
   * the source, its stride, the offset of its last row, the columns, the target and its stride.
   */
  MachineCode transposition();

  /**
   * Lists where any row of a tile has a high digit: a count, and then the first step of each such
   * run. Takes the high digits, padded with zeros to whole groups, their stride, the steps and the
   * list.
   */
  MachineCode outlierSearch();

  /**
   * Writes what tiles of this kind need to know of their rows, if anything, and narrows their
   * digits. Takes the first row, the stride, the bytes of a plane, the rows, {@link
   * TileShape#third} and a product's spare room.
   */
  default @Nullable MachineCode rowTerms(Precision precision) {
    return null;
  }

  /**
   * The weights' side of {@link #rowTerms}. Takes a panel before it is arranged, its steps, their
   * third and the place after its scales. There it writes a word for each column, or else one for
   * each group of steps and spoils one more.
   */
  default @Nullable MachineCode panelTerms(Precision precision) {
    return null;
  }

  /** The code of {@link MicroKernel#arrange}, if any. Takes the words, and their address twice. */
  @Nullable Routine arrangement(Precision precision);

  /** A matrix unit, which leaves bare sums in a product's spare room for the tiles to finish. */
  default @Nullable MicroKernel bareSums(Precision precision) {
    return null;
  }

  /**
   * For benchmarks: a tile's products with none of its loads, which is the most that a core can do.
   * Each call takes some microseconds, and returns the operations that it did.
   */
  DoubleSupplier peak(Precision precision);
}
