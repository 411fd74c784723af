package dev.stemma.kernels.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.kernels.DeviceCase;
import dev.stemma.kernels.Operands;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AdamStep;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Unary;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Cases for what the common list cannot know of: tensors on 16-byte boundaries, which the kernels
 * use where they lie, and sizes at which a head or a batch is shared among warps.
 */
final class TileCases {
  private static final Dropout DROPOUT = new Dropout(0.2f, 77);

  private TileCases() {}

  static List<DeviceCase> all() {
    return List.of(
        attention(1, 64, false, 17, 2),
        attention(5, 32, true, 16, 3),
        attention(2, 72, true, 19, 1),
        attention(1, 4, true, 1, 2, 3, 1, 2, 33, 1, 2, 3, 4),
        arcs(36, 70, 16),
        labels(2, 3, 132),
        copies(9, 16),
        copies(3, 129));
  }

  /** Forward and backward. */
  static DeviceCase attention(int heads, int size, boolean relative, int... lengths) {
    int n = IntStream.of(lengths).sum();
    int width = heads * size;
    int distances = 2 * IntStream.of(lengths).max().orElseThrow() - 1;
    return new DeviceCase(
        "attentionBackward aligned %dx%d %s".formatted(heads, size, Arrays.toString(lengths)),
        (d, t) -> {
          AttentionInputs.Relative terms =
              new AttentionInputs.Relative(
                  input(t, n, width),
                  input(t, distances, width),
                  t.intsBetween(0, 3, n),
                  t.random(n, heads));
          AttentionInputs.RelativeGradients dTerms =
              new AttentionInputs.RelativeGradients(
                  output(t, n, width), output(t, distances, width), t.output(n, heads));
          AttentionInputs inputs =
              AttentionInputs.ofQkv(
                  input(t, n, 3 * width),
                  t.offsets(lengths),
                  heads,
                  DROPOUT,
                  relative ? terms : null);
          Tensor y = output(t, n, width);
          Tensor logSums = t.output(n, heads);
          d.attention(inputs, null, y, logSums);
          d.attentionBackward(
              inputs,
              null,
              y,
              logSums,
              input(t, n, width),
              AttentionInputs.Gradients.ofQkv(output(t, n, 3 * width), relative ? dTerms : null));
        });
  }

  /**
   * Forward and backward, on elements that bf16 holds exactly. So both precisions must be exact.
   */
  static DeviceCase arcs(int size, int... lengths) {
    int n = IntStream.of(lengths).sum();
    int longest = IntStream.of(lengths).max().orElseThrow();
    return new DeviceCase(
        "exact pairwiseDots " + size + " " + Arrays.toString(lengths),
        (d, t) -> {
          Tensor left = coarse(input(t, n, size));
          Tensor right = coarse(input(t, n, size));
          Tensor dScores = coarse(t.random(n, longest));
          Offsets sentences = t.offsets(lengths);
          d.pairwiseDots(left, right, sentences, t.output(n, longest));
          d.pairwiseDotsBackward(
              left, right, sentences, dScores, output(t, n, size), output(t, n, size));
        });
  }

  static DeviceCase labels(int n, int labels, int size) {
    return new DeviceCase(
        "groupedDots aligned " + size,
        (d, t) -> {
          Tensor left = input(t, n, labels * size);
          Tensor right = input(t, n, size);
          d.groupedDots(left, right, t.output(n, labels));
          d.groupedDotsBackward(
              left, right, t.random(n, labels), output(t, n, labels * size), output(t, n, size));
        });
  }

  /** All three forms, likewise exact. */
  static DeviceCase products(int m, int n, int depth) {
    return new DeviceCase(
        "exact matmul " + m + "x" + n + "x" + depth,
        (d, t) -> {
          Tensor a = coarse(input(t, m, depth));
          Tensor b = coarse(input(t, depth, n));
          Tensor c = output(t, m, n);
          d.matmul(a, false, b, false, c, false);
          d.matmul(a.region(0, depth, m), true, b, false, c, true);
          d.matmul(a, false, b.region(0, n, depth), true, c, true);
        });
  }

  /** Each kernel that writes a bf16 copy beside its result, and then a product that reads it. */
  static DeviceCase copies(int n, int width) {
    return new DeviceCase(
        "copies in bf16 " + n + "x" + width,
        (d, t) -> {
          Tensor other = t.random(3, width);
          Tensor y = t.output(n, width);
          d.addNorm(
              t.random(n, width),
              null,
              DROPOUT,
              null,
              t.random(width),
              t.random(width),
              1,
              null,
              y);
          d.matmul(y, false, other, true, t.output(n, 3), false);
          Tensor dY = t.random(n, width);
          d.activationBackward(Unary.GELU, y, null, dY, dY, null);
          d.matmul(dY, false, other, true, t.output(n, 3), false);
          d.adamW(
              new AdamStep(0.1f, 0.9f, 0.99f, 1e-3f, 0.2f, 1e-6f, 3),
              new AdamStep.State(
                  other, t.random(3, width), t.random(3, width), t.between(0, 0.1, 3, width)),
              null,
              t.between(3e-12, 4e-12, 1));
          d.matmul(dY, false, other, true, t.output(n, 3), false);
        });
  }

  /** For a device in bf16 alone: a linear layer's three products, between bf16 tensors. */
  static DeviceCase narrowProducts(int n, int inputs, int outputs) {
    return new DeviceCase(
        "matmul of bf16 " + n + "x" + inputs + "x" + outputs,
        (d, t) -> {
          Tensor x = t.random(ElementType.BF16, n, inputs);
          Tensor weight = t.random(outputs, inputs);
          Tensor dY = t.random(ElementType.BF16, n, outputs);
          d.linear(x, weight, null, Unary.IDENTITY, null, t.output(ElementType.BF16, n, outputs));
          d.matmul(dY, false, weight, false, t.output(ElementType.BF16, n, inputs), false);
          d.matmul(dY, true, x, false, t.random(outputs, inputs), true);
        });
  }

  private static Tensor input(Operands t, int rows, int columns) {
    return aligned(t.random(1 + rows * columns), rows, columns);
  }

  private static Tensor output(Operands t, int rows, int columns) {
    return aligned(t.output(1 + rows * columns), rows, columns);
  }

  /** The guard before an operand ends one element short of a boundary. */
  private static Tensor aligned(Tensor operand, int rows, int columns) {
    Tensor view = operand.region(1, rows, columns);
    assertThat(view.address() % 16).isZero();
    return view;
  }

  private static Tensor coarse(Tensor x) {
    float[] elements = x.toArray();
    for (int i = 0; i < elements.length; i++) {
      elements[i] = Math.round(128 * elements[i]) / 128f;
    }
    x.set(elements);
    return x;
  }
}
