package dev.stemma.tensor;

import dev.stemma.tensor.internal.Devices;
import dev.stemma.tensor.spi.Unary;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A dense row-major array in a device's memory, alive until its {@link Scope} closes.
 *
 * <p>Operations that take no axis work along the last. Its extent is the {@link #columns}, and all
 * the others together are the {@link #rows}. So a vector is one row.
 */
public final class Tensor {
  private final Scope.Block block;
  private final long byteOffset;
  private final ElementType type;
  private final int[] shape;
  private final long size;
  private final @Nullable Tensor scales;
  private @Nullable Tensor base;
  private @Nullable Supplier<@Nullable Tensor> gradient;

  Tensor(
      Scope.Block block, long byteOffset, ElementType type, int[] shape, @Nullable Tensor scales) {
    this.scales = scales;
    this.block = block;
    this.byteOffset = byteOffset;
    this.type = type;
    this.shape = shape.clone();
    this.size = sizeOf(shape);
  }

  static long sizeOf(int[] shape) {
    long size = 1;
    for (int extent : shape) {
      if (extent < 0) {
        throw new IllegalArgumentException("Negative extent in " + Arrays.toString(shape));
      }
      size = Math.multiplyExact(size, extent);
    }
    return size;
  }

  /** The device whose memory holds this. */
  public Device device() {
    return block.device();
  }

  /** What the elements hold. */
  public ElementType type() {
    return type;
  }

  /** The extent of each dimension, as a copy. */
  public int[] shape() {
    return shape.clone();
  }

  /** The number of axes. */
  public int rank() {
    return shape.length;
  }

  /** The extent of an axis. The last is also -1, the one before it -2, and so on. */
  public int size(int axis) {
    return shape[Objects.checkIndex(axis < 0 ? axis + shape.length : axis, shape.length)];
  }

  /** The number of elements. */
  public long size() {
    return size;
  }

  /** The product of all extents but the last. */
  public int rows() {
    return rowsOf(shape);
  }

  static int rowsOf(int[] shape) {
    int rows = 1;
    for (int axis = 0; axis < shape.length - 1; axis++) {
      rows = Math.multiplyExact(rows, shape[axis]);
    }
    return rows;
  }

  /** The last extent, or 1 for a scalar. */
  public int columns() {
    return shape.length == 0 ? 1 : shape[shape.length - 1];
  }

  /**
   * The elements from {@code firstElement} on, under another shape. Memory is shared, and a
   * gradient flows through it.
   */
  public Tensor region(long firstElement, int... newShape) {
    Tensor region = part(firstElement, newShape);
    region.base = this;
    return region;
  }

  /** The tensor that this is a {@link #region} of, if there is one. */
  public @Nullable Tensor base() {
    return base;
  }

  /**
   * As PyTorch's {@code requires_grad_}: a training step that meets this tensor unwatched asks
   * where to add its gradient, and takes it for a constant if the answer is null.
   */
  public void requireGradient(Supplier<@Nullable Tensor> where) {
    gradient = where;
  }

  /** Asks what {@link #requireGradient} was given. */
  public @Nullable Tensor requiredGradient() {
    return gradient == null ? null : gradient.get();
  }

  private Tensor part(long firstElement, int[] newShape) {
    Objects.checkFromIndexSize(firstElement, sizeOf(newShape), size);
    Tensor part = new Tensor(block, byteOffset + firstElement * type.bytes(), type, newShape, null);
    if (scales == null) {
      return part;
    }
    if (part.columns() != columns() || firstElement % columns() != 0) {
      throw new IllegalArgumentException(
          "A region of " + this + " takes whole rows, unlike " + part);
    }
    Tensor ofRows = scales.region(firstElement / columns(), part.rows());
    return new Tensor(block, part.byteOffset, type, newShape, ofRows);
  }

  /** This memory as a constant: no gradient flows through it. */
  public Tensor detached() {
    return part(0, shape);
  }

  /** What each row of an {@link ElementType#I8} tensor is multiplied by: [rows], in fp32. */
  public Tensor scales() {
    if (scales == null) {
      throw new IllegalStateException(this + " has no scales");
    }
    return scales;
  }

  /** Overwrites all elements, rounded to the tensor's type. */
  public void set(float... values) {
    require(type != ElementType.I32, values.length, "floats");
    upload(
        switch (type) {
          case BF16 -> NarrowFloats.toBf16(values);
          case I8 -> NarrowFloats.toI8(values, scales(), columns());
          default -> MemorySegment.ofArray(values);
        });
  }

  /** Overwrites all elements of an index tensor. */
  public void setInts(int... values) {
    require(type == ElementType.I32, values.length, "ints");
    upload(MemorySegment.ofArray(values));
  }

  /**
   * Overwrites all elements with those of an fp32 tensor of the same device, and records nothing.
   */
  public void copyFrom(Tensor source) {
    require(type == ElementType.F32 && source.type == type, source.size, "floats of " + source);
    Devices.requireSame("copyFrom", device(), source);
    markWritten();
    block.backend().unary(Unary.IDENTITY, source, this);
  }

  /** Copies the elements to the heap, waiting for the device if need be. */
  public float[] toArray() {
    require(type != ElementType.I32, size, "floats");
    int count = Math.toIntExact(size);
    return switch (type) {
      case BF16 -> NarrowFloats.fromBf16(download(new short[count], MemorySegment::ofArray));
      case I8 ->
          NarrowFloats.fromI8(
              download(new byte[count], MemorySegment::ofArray), scales(), columns());
      default -> download(new float[count], MemorySegment::ofArray);
    };
  }

  /**
   * Begins to copy the fp32 elements to the heap, as they are at this point in the device's work.
   * The tensor may then be overwritten, and its scope closed. {@code get()} waits for that copy
   * alone, on any thread, while the device is open.
   *
   * <p>So a GPU need never run dry: queue the next step first, and then read this one's loss.
   *
   * {@snippet :
   * Supplier<float[]> previous = null;
   * for (Batch batch : batches) {
   *   Supplier<float[]> loss = queueStep(batch); // Ends with loss.toArrayLater().
   *   if (previous != null) {
   *     report(previous.get()[0]);
   *   }
   *   previous = loss;
   * }
   * }
   *
   * <p>Read the last one too, and do so before anything is saved.
   */
  public Supplier<float[]> toArrayLater() {
    require(type == ElementType.F32, size, "fp32 floats");
    return downloadLater(new float[Math.toIntExact(size)], MemorySegment::ofArray);
  }

  /** As {@link #toArrayLater}, for an index tensor. */
  public Supplier<int[]> toIntArrayLater() {
    require(type == ElementType.I32, size, "ints");
    return downloadLater(new int[Math.toIntExact(size)], MemorySegment::ofArray);
  }

  /** As {@link #toArray}, for an index tensor. */
  public int[] toIntArray() {
    require(type == ElementType.I32, size, "ints");
    return download(new int[Math.toIntExact(size)], MemorySegment::ofArray);
  }

  /** The value of a tensor that has one element. */
  public float item() {
    require(type != ElementType.I32, 1, "float");
    return toArray()[0];
  }

  /** The elements themselves, on a device that computes in host memory. Do not keep it. */
  public MemorySegment segment() {
    MemorySegment bytes = block.memory().segment().asSlice(byteOffset, size * type.bytes());
    return block.readOnly ? bytes.asReadOnly() : bytes;
  }

  /** Where the first element lies in the device's address space. */
  public long address() {
    return block.memory().address() + byteOffset;
  }

  /** How often this tensor, or another that shares its memory, has been overwritten. */
  public long version() {
    return block.version;
  }

  /**
   * Raises the {@link #version}, as {@link #set} does, before a kernel writes in place.
   *
   * @throws IllegalStateException if the tensor is read-only
   */
  public void markWritten() {
    block.requireWritable();
    block.version++;
  }

  /** From now on, refuses writes to this tensor and to all others that share its memory. */
  public void makeReadOnly() {
    block.readOnly = true;
  }

  Scope.Block block() {
    return block;
  }

  private void upload(MemorySegment bytes) {
    markWritten();
    block.backend().upload(bytes, this);
  }

  private <A> A download(A array, Function<A, MemorySegment> bytesOf) {
    return downloadLater(array, bytesOf).get();
  }

  private <A> Supplier<A> downloadLater(A array, Function<A, MemorySegment> bytesOf) {
    Runnable arrival = block.backend().downloadLater(this, bytesOf.apply(array));
    return () -> {
      if (device().traits().asynchronous()) {
        block.backend().lock().stepAside(); // The host works on these next.
      }
      arrival.run();
      return array;
    };
  }

  private void require(boolean rightType, long expectedSize, String expected) {
    if (!rightType || size != expectedSize) {
      throw new IllegalArgumentException(
          "Expected " + expectedSize + " " + expected + ", but this is " + this);
    }
  }

  @Override
  public String toString() {
    return type + Arrays.toString(shape);
  }
}
