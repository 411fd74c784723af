package dev.stemma.kernels.internal.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * A kernel's arguments as the driver wants them: a table with a pointer to each value. The table is
 * built once, so a launch only overwrites the values and allocates no native memory.
 */
public final class Arguments {
  /** The types of PTX parameters that are in use. */
  enum Type {
    U64,
    U32,
    F32
  }

  private static final int MOST = 56;
  private static final long SLOT = 8;

  private final MemorySegment values = Arena.ofAuto().allocate(JAVA_LONG, MOST);
  private final MemorySegment table = Arena.ofAuto().allocate(ADDRESS, MOST);
  private final List<Type> types = new ArrayList<>();

  private long bytesMoved;

  Arguments() {
    for (int i = 0; i < MOST; i++) {
      table.setAtIndex(ADDRESS, i, values.asSlice(i * SLOT));
    }
  }

  void clear() {
    types.clear();
    bytesMoved = 0;
  }

  void countBytes(long bytes) {
    bytesMoved += bytes;
  }

  /** What the kernel reads and writes of its operands. Only a benchmark asks. */
  public long bytesMoved() {
    return bytesMoved;
  }

  void addAddress(long address) {
    values.set(JAVA_LONG, next(Type.U64), address);
  }

  void addInt(int value) {
    values.set(JAVA_INT, next(Type.U32), value);
  }

  void addFloat(float value) {
    values.set(JAVA_FLOAT, next(Type.F32), value);
  }

  MemorySegment table() {
    return table;
  }

  /** The real driver takes the kernel's word for these. The interpreter compares them. */
  List<Type> types() {
    return List.copyOf(types);
  }

  private long next(Type type) {
    if (types.size() == MOST) {
      throw new IllegalArgumentException("A kernel takes at most " + MOST + " arguments");
    }
    types.add(type);
    return (types.size() - 1) * SLOT;
  }
}
