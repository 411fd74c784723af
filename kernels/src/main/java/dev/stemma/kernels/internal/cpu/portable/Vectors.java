package dev.stemma.kernels.internal.cpu.portable;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** The size of vectors. Only with a constant species does an operation become one instruction. */
final class Vectors {
  static final ByteOrder ORDER = ByteOrder.nativeOrder();
  static final VectorSpecies<Float> FLOATS =
      FloatVector.SPECIES_PREFERRED.length() > 16
          ? FloatVector.SPECIES_512
          : FloatVector.SPECIES_PREFERRED;
  static final VectorSpecies<Integer> INTS = FLOATS.withLanes(int.class);

  /** The elements in a vector. */
  static final int LANES = FLOATS.length();

  /** The bytes in a vector. */
  static final long VECTOR = LANES * FLOAT;

  private Vectors() {}

  /** The bytes of the whole vectors among so many elements. */
  static long wholeVectors(int elements) {
    return (elements & -LANES) * FLOAT;
  }
}
