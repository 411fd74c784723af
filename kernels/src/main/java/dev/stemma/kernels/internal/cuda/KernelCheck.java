package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.reference.ReferenceDevice;
import dev.stemma.tensor.spi.AdamStep;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceProvider.Unavailable;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Normalized;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.Strided;
import dev.stemma.tensor.spi.Unary;
import dev.stemma.tensor.spi.View;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tries the kernels against the reference device, in one arithmetic. Each driver compiles them
 * anew: better no GPU than one that trains wrongly in silence.
 */
final class KernelCheck {
  private static final int ROWS = 19;
  private static final int SIZE = 8;
  private static final Dropout DROPOUT = new Dropout(0.25f, 1);

  /** Of 1 + an element's magnitude: several times what rounding explains. */
  private static final float BF16_TOLERANCE = 0.02f;

  private static final float FP32_TOLERANCE = 1e-4f;

  private record Trial(String name, Consumer<KernelCheck> body) {}

  private static final List<Trial> TRIALS =
      List.of(
          new Trial("attention", KernelCheck::attention),
          new Trial("attention with a window and a bias", check -> check.windows(ElementType.F32)),
          new Trial("attention on bf16", KernelCheck::attentionOnBf16),
          new Trial("relative attention", check -> check.relativeAttention(ElementType.F32)),
          new Trial("arc scores", KernelCheck::arcs),
          new Trial("bias and activation", KernelCheck::activation),
          new Trial("LayerNorm", KernelCheck::norm),
          new Trial("AdamW", KernelCheck::adamW),
          new Trial("losses and maxima", KernelCheck::rows),
          new Trial("general operations", KernelCheck::general));

  private final Backend device;
  private final Scope scope;
  private final ElementType activations;
  private final Random random = new Random(1);
  private final List<Tensor> results = new ArrayList<>();

  private KernelCheck(Scope scope, ElementType activations) {
    this.device = Backend.of(scope.device());
    this.scope = scope;
    this.activations = activations;
  }

  static void run(Backend device) throws Unavailable {
    ElementType type = device.activationType();
    float tolerance = type == ElementType.BF16 ? BF16_TOLERANCE : FP32_TOLERANCE;
    try (Backend reference = new ReferenceDevice()) {
      for (Trial trial : TRIALS) {
        double[] expected = resultsOf(trial, reference, type);
        double[] actual = resultsOf(trial, device, type);
        if (!IntStream.range(0, expected.length)
            .allMatch(
                i ->
                    Math.abs(actual[i] - expected[i]) <= tolerance * (1 + Math.abs(expected[i])))) {
          throw new Unavailable(
              "a trial of " + trial.name + " came out wrong on " + device.description() + ".");
        }
      }
    }
  }

  private static double[] resultsOf(Trial trial, Backend device, ElementType activations) {
    try (Scope scope = device.scope()) {
      KernelCheck check = new KernelCheck(scope, activations);
      trial.body.accept(check);
      return check.results.stream().flatMapToDouble(KernelCheck::elements).toArray();
    }
  }

  private static DoubleStream elements(Tensor x) {
    if (x.type() == ElementType.I32) {
      return IntStream.of(x.toIntArray()).asDoubleStream();
    }
    float[] floats = x.toArray();
    return IntStream.range(0, floats.length).mapToDouble(i -> floats[i]);
  }

  private void attention() {
    attend(AttentionInputs.ofQkv(input(ROWS, 3 * SIZE), sequences(), 1, DROPOUT, null), null, null);
  }

  private void attentionOnBf16() {
    if (activations == ElementType.BF16) {
      windows(activations);
      relativeAttention(activations);
    }
  }

  private void windows(ElementType type) {
    Tensor qkv = input(type, ROWS, 3 * SIZE);
    Offsets rows = sequences();
    var inputs =
        new AttentionInputs(
            Strided.columnsOf(qkv, 0),
            Strided.columnsOf(qkv, SIZE),
            Strided.columnsOf(qkv, 2 * SIZE),
            1,
            SIZE,
            rows,
            rows,
            0.5f,
            5,
            2,
            input(ROWS, 1, rows.longest()),
            null,
            DROPOUT);
    attend(inputs, result(ROWS, 1, rows.longest()), null);
  }

  private void relativeAttention(ElementType type) {
    Tensor keys = input(type, 2 * ROWS - 1, SIZE);
    Tensor segments = scope.ofInts(random.ints(ROWS, 0, 2).toArray());
    var terms =
        new AttentionInputs.Relative(input(type, ROWS, SIZE), keys, segments, input(ROWS, 1));
    attend(
        AttentionInputs.ofQkv(input(type, ROWS, 3 * SIZE), sequences(), 1, Dropout.NONE, terms),
        null,
        new AttentionInputs.RelativeGradients(
            result(type, ROWS, SIZE), result(keys.shape()), result(ROWS, 1)));
  }

  private void attend(
      AttentionInputs inputs,
      @Nullable Tensor dBias,
      AttentionInputs.@Nullable RelativeGradients dTerms) {
    ElementType type = inputs.q().tensor().type();
    Tensor y = result(type, ROWS, SIZE);
    Tensor logSums = result(ROWS, 1);
    Tensor dY = input(type, ROWS, SIZE);
    var dQkv = AttentionInputs.Gradients.ofQkv(result(type, ROWS, 3 * SIZE), null);
    var gradients = new AttentionInputs.Gradients(dQkv.q(), dQkv.k(), dQkv.v(), dBias, dTerms);
    Tensor qkvBias = type == ElementType.F32 ? null : input(3 * SIZE);
    device.attention(inputs, qkvBias, y, logSums);
    device.attentionBackward(inputs, qkvBias, y, logSums, dY, gradients);
  }

  private void arcs() {
    Tensor left = input(ROWS, SIZE);
    Tensor right = input(ROWS, SIZE);
    Offsets rows = sequences();
    device.pairwiseDots(left, right, rows, result(ROWS, rows.longest()));
    device.pairwiseDotsBackward(
        left, right, rows, input(ROWS, rows.longest()), result(ROWS, SIZE), result(ROWS, SIZE));
  }

  private void activation() {
    Tensor x = input(activations, ROWS, SIZE);
    Tensor bias = input(SIZE);
    Tensor dX = result(ROWS, SIZE);
    Dropout mask = new Dropout(0.25f, 7);
    device.linear(
        x, input(SIZE, SIZE), bias, Unary.GELU, mask, null, result(activations, ROWS, SIZE));
    device.activationBackward(
        Unary.GELU, x, bias, mask, input(activations, ROWS, SIZE), dX, sums());
    multiply(dX);
  }

  private void norm() {
    Tensor gain = input(SIZE);
    Tensor y = result(ROWS, SIZE);
    Normalized kept = new Normalized(result(ROWS, SIZE), result(ROWS));
    device.addNorm(
        input(activations, ROWS, SIZE),
        input(SIZE),
        DROPOUT,
        input(ROWS, SIZE),
        gain,
        input(SIZE),
        1e-5f,
        kept,
        y);
    multiply(y);
    device.addNormBackward(
        input(ROWS, SIZE),
        kept,
        gain,
        DROPOUT,
        result(activations, ROWS, SIZE),
        sums(),
        result(ROWS, SIZE),
        sums(),
        sums());
  }

  private void adamW() {
    Tensor weights = input(SIZE, SIZE);
    Tensor gradients = input(SIZE, SIZE);
    Tensor squaredNorm = scope.filled(0, 1);
    multiply(weights);
    device.addSquares(gradients, null, squaredNorm);
    device.adamW(
        new AdamStep(0.5f, 0.9f, 0.99f, 0.1f, 0.1f, 1, 1),
        new AdamStep.State(
            weights, gradients, scope.filled(0, SIZE, SIZE), scope.filled(0, SIZE, SIZE)),
        null,
        squaredNorm);
    results.addAll(List.of(weights, squaredNorm));
    multiply(weights);
  }

  private void rows() {
    Tensor x = input(3, 37);
    device.softmaxCrossEntropy(x, scope.ofInts(0, 36, -1), result(3), result(3, 37));
    device.argmaxRows(x, result(ElementType.I32, 3));
    device.topK(x, result(3, 2), result(ElementType.I32, 3, 2));
    device.dropout(x, DROPOUT, result(3, 37));
    device.dropout(input(activations, 3, SIZE), DROPOUT, result(activations, 3, SIZE));
  }

  private void general() {
    View x = View.of(input(2, 3, 9));
    View indices = View.of(scope.ofInts(2, 0, 2), 3, 1).expand(2, 3, 9);
    Formula same = Unary.IDENTITY.formula();
    device.map(same, View.of(result(9, 3, 2)), x.permute(2, 1, 0));
    device.reduce(Reduction.SUM, same, View.of(result(2, 3, 1)), false, x);
    device.reduce(Reduction.MAX, same, View.of(result(2, 1, 9)), false, x);
    View picked = View.of(result(2, 3, 9));
    device.gather(x, 1, indices, picked);
    device.scatterAdd(x, 1, indices, picked);
    device.batchedMatmul(x.tensor(), false, input(2, 5, 9), true, result(2, 3, 5), false);
  }

  /** In bf16 this reads the copy of x that the last kernel wrote. */
  private void multiply(Tensor x) {
    device.matmul(x, false, input(1, SIZE), true, result(x.rows(), 1), false);
  }

  private Offsets sequences() {
    return Offsets.of(scope, ROWS - 2, 2);
  }

  private Tensor input(int... shape) {
    return input(ElementType.F32, shape);
  }

  /** Elements from -1 to 1 that bf16 holds exactly. */
  private Tensor input(ElementType type, int... shape) {
    Tensor x = scope.allocate(type, shape);
    float[] elements = new float[(int) x.size()];
    for (int i = 0; i < elements.length; i++) {
      elements[i] = random.nextInt(-64, 65) / 64f;
    }
    x.set(elements);
    return x;
  }

  private Tensor result(int... shape) {
    return result(ElementType.F32, shape);
  }

  private Tensor result(ElementType type, int... shape) {
    results.add(scope.allocate(type, shape));
    return results.getLast();
  }

  /** A result that is added to. */
  private Tensor sums() {
    results.add(input(SIZE));
    return results.getLast();
  }
}
