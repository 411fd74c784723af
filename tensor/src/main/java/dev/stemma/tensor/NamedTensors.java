package dev.stemma.tensor;

import java.util.Set;

/** Tensors kept in files, each under a name, and read one at a time. */
public interface NamedTensors extends AutoCloseable {
  /** The file, for messages. */
  String origin();

  /** The names, in the file's order. */
  Set<String> names();

  /**
   * A tensor's shape.
   *
   * @throws InvalidInputException if there is none of this name
   */
  int[] shape(String name);

  /** The narrowest of F32, BF16 and I8 into which {@link #read} copies a tensor with no loss. */
  default ElementType type(String name) {
    return ElementType.F32;
  }

  /**
   * Copies a tensor's elements, in row-major order, to a float tensor of as many elements on any
   * device.
   *
   * @throws InvalidInputException if it is missing, of another size, or not of F32, F16, BF16 or
   *     Stemma's scaled 8 bits
   */
  void read(String name, Tensor into);

  /** Lets go of the files. */
  @Override
  void close();
}
