package dev.stemma.kernels;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Makes the tensors of one {@link DeviceCase}: the same ones on every device. Each lies between
 * guard elements, and is aligned to its elements only.
 */
public final class Operands {
  /** The most, as a share, by which two neighbouring bf16 differ. */
  public static final double BF16_STEP = 0x1p-7;

  /** Odd, so that no tensor is aligned, and longer than any vector. */
  private static final int GUARD = 67;

  /** Fills guards and unwritten outputs. As a NaN, it spoils any result that it is read into. */
  private static final float UNWRITTEN = Float.intBitsToFloat(0x7fc0dead);

  /** The same two for bf16, which must stay aligned, and has no room for that NaN's marks. */
  private static final int BF16_GUARD = 64;

  private static final float BF16_UNWRITTEN = 0x1p100f;

  private final Scope scope;
  private final Random random;
  private final List<Tensor> guarded = new ArrayList<>();
  private final List<Tensor> intOutputs = new ArrayList<>();
  private boolean nanExpected;

  Operands(Scope scope, long seed) {
    this.scope = scope;
    this.random = new Random(seed);
  }

  public Scope scope() {
    return scope;
  }

  /** A tensor that the operation must write before it reads. */
  public Tensor output(int... shape) {
    float[] elements = new float[size(shape)];
    Arrays.fill(elements, UNWRITTEN);
    return of(elements, shape);
  }

  /** As {@link #output(int...)}, in fp32 or bf16. */
  public Tensor output(ElementType type, int... shape) {
    return type == ElementType.F32
        ? output(shape)
        : bf16(DoubleStream.generate(() -> BF16_UNWRITTEN), shape);
  }

  /** As {@link #random(int...)}, in fp32 or bf16. */
  public Tensor random(ElementType type, int... shape) {
    return type == ElementType.F32 ? random(shape) : bf16(random.doubles(-1, 1), shape);
  }

  private Tensor bf16(DoubleStream values, int[] shape) {
    float[] elements = new float[size(shape) + 2 * BF16_GUARD];
    Arrays.fill(elements, BF16_UNWRITTEN);
    System.arraycopy(floats(values.limit(size(shape))), 0, elements, BF16_GUARD, size(shape));
    guarded.add(scope.allocate(ElementType.BF16, elements.length));
    guarded.getLast().set(elements);
    return guarded.getLast().region(BF16_GUARD, shape);
  }

  /** Indices that the operation must write. */
  public Tensor intOutput(int count) {
    int[] unwritten = new int[count + 2 * GUARD];
    Arrays.fill(unwritten, -1);
    intOutputs.add(scope.ofInts(unwritten));
    return intOutputs.getLast().region(GUARD, count);
  }

  /** Each element is one of these. */
  public Tensor among(float[] values, int... shape) {
    return of(
        floats(random.ints(size(shape), 0, values.length).mapToDouble(i -> values[i])), shape);
  }

  /** Elements between -1 and 1. */
  public Tensor random(int... shape) {
    return between(-1, 1, shape);
  }

  public Tensor between(double low, double high, int... shape) {
    return of(floats(random.doubles(size(shape), low, high)), shape);
  }

  /** Random elements, with a NaN in the middle that must reach whatever depends on it. */
  public Tensor withNan(int... shape) {
    nanExpected = true;
    Tensor tensor = random(shape);
    tensor.region(tensor.size() / 2, 1).set(Float.NaN);
    return tensor;
  }

  public Tensor of(float[] values, int... shape) {
    float[] elements = new float[values.length + 2 * GUARD];
    Arrays.fill(elements, UNWRITTEN);
    System.arraycopy(values, 0, elements, GUARD, values.length);
    Tensor whole = scope.of(elements, elements.length);
    guarded.add(whole);
    return whole.region(GUARD, shape);
  }

  /** Indices, between guards that are far outside any tensor. */
  public Tensor ints(int... values) {
    int[] elements = new int[values.length + 2 * GUARD];
    Arrays.fill(elements, Integer.MAX_VALUE);
    System.arraycopy(values, 0, elements, GUARD, values.length);
    return scope.ofInts(elements).region(GUARD, values.length);
  }

  public Tensor intsBetween(int low, int end, int count) {
    return ints(random.ints(count, low, end).toArray());
  }

  public Tensor distinctIntsBelow(int end, int count) {
    return ints(random.ints(0, end).distinct().limit(count).toArray());
  }

  public Offsets offsets(int... lengths) {
    return Offsets.of(scope, lengths);
  }

  /** Fails unless the guards are whole and each tensor is close to the reference's. */
  void assertCloseTo(Operands reference, double tolerance) {
    for (int t = 0; t < intOutputs.size(); t++) {
      int wrong =
          Arrays.mismatch(intOutputs.get(t).toIntArray(), reference.intOutputs.get(t).toIntArray());
      if (wrong >= 0) {
        throw new AssertionError("Index " + (wrong - GUARD) + " is not the reference's");
      }
    }
    for (int t = 0; t < guarded.size(); t++) {
      float[] actual = guarded.get(t).toArray();
      float[] expected = reference.guarded.get(t).toArray();
      double typical = typicalMagnitude(expected);
      boolean bf16 = guarded.get(t).type() == ElementType.BF16;
      int guards = bf16 ? BF16_GUARD : GUARD;
      for (int i = 0; i < expected.length; i++) {
        if (!agree(
            actual[i], expected[i], typical, bf16 ? Math.max(tolerance, BF16_STEP) : tolerance)) {
          boolean guard = i < guards || i >= expected.length - guards;
          throw new AssertionError(
              "Tensor %d (in order of making), %s %d: expected %s but found %s"
                  .formatted(t, guard ? "guard" : "element", i - guards, expected[i], actual[i]));
        }
      }
    }
  }

  /** The bits of all tensors. */
  List<int[]> bits() {
    return guarded.stream()
        .map(Tensor::toArray)
        .map(v -> IntStream.range(0, v.length).map(i -> Float.floatToIntBits(v[i])).toArray())
        .toList();
  }

  private boolean agree(float actual, float expected, double typical, double tolerance) {
    if (Float.isNaN(expected)) {
      return nanExpected ? Float.isNaN(actual) : isUnwritten(expected) && isUnwritten(actual);
    }
    if (Float.isInfinite(expected)) {
      return actual == expected;
    }
    return Math.abs(actual - expected) <= tolerance * (Math.abs(expected) + typical);
  }

  private static boolean isUnwritten(float element) {
    return Float.floatToRawIntBits(element) == Float.floatToRawIntBits(UNWRITTEN);
  }

  /** A sum that cancels keeps the rounding of its terms, so errors are set against this too. */
  private static double typicalMagnitude(float[] elements) {
    double mean =
        IntStream.range(0, elements.length)
            .mapToDouble(i -> Math.abs(elements[i]))
            .filter(magnitude -> magnitude < 1e3) // Not masks, infinities or guards.
            .average()
            .orElse(0);
    return Math.max(mean, 0.01);
  }

  private static float[] floats(DoubleStream stream) {
    double[] values = stream.toArray();
    float[] floats = new float[values.length];
    for (int i = 0; i < values.length; i++) {
      floats[i] = (float) values[i];
    }
    return floats;
  }

  private static int size(int[] shape) {
    return Arrays.stream(shape).reduce(1, Math::multiplyExact);
  }
}
