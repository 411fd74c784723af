package dev.stemma.nn;

import dev.stemma.autograd.Var;
import dev.stemma.tensor.Offsets;
import java.util.stream.IntStream;

/**
 * A convolution along each sequence of a packed batch, with PyTorch's weights and lengths. Channels
 * are the last axis, as they are for every other layer.
 */
public final class Conv1d extends Layer implements Transform {
  private final Parameter weight;
  private final Parameter bias;
  private final int inputs;
  private final int kernel;
  private final int stride;
  private final int padding;
  private final int dilation;

  /** With no padding, so each sequence gets shorter by {@code kernel - 1}. */
  public Conv1d(int inputs, int outputs, int kernel) {
    this(inputs, outputs, kernel, 1, 0, 1);
  }

  /** With so many rows of zeros at both ends of each sequence. */
  public static Conv1d padded(int inputs, int outputs, int kernel, int padding) {
    return new Conv1d(inputs, outputs, kernel, 1, padding, 1);
  }

  /** Has {@code weight} [outputs, inputs, kernel] and {@code bias}, which start as PyTorch's. */
  public Conv1d(int inputs, int outputs, int kernel, int stride, int padding, int dilation) {
    if (stride < 1 || padding < 0 || dilation < 1) {
      throw new IllegalArgumentException(
          "Conv1d takes no stride %d, padding %d and dilation %d"
              .formatted(stride, padding, dilation));
    }
    Initializer small = Initializer.fanIn(inputs * kernel);
    this.weight = weight("weight", small, outputs, inputs, kernel);
    this.bias = bias("bias", small, outputs);
    this.inputs = inputs;
    this.kernel = kernel;
    this.stride = stride;
    this.padding = padding;
    this.dilation = dilation;
  }

  /** [rows, inputs] {@linkplain Var#over over} sequences to [rows, outputs] over the new ones. */
  @Override
  public Var forward(Var x) {
    Offsets sequences = x.sequences();
    if (x.shape().length != 2 || x.size(1) != inputs) {
      throw new IllegalArgumentException("Conv1d takes [rows, " + inputs + "], not " + x);
    }
    int span = (kernel - 1) * dilation + 1;
    int zeroRow = sequences.total();
    int[] lengths = new int[sequences.count()];
    IntStream.Builder taps = IntStream.builder();
    for (int s = 0; s < lengths.length; s++) {
      int length = sequences.length(s);
      if (length + 2 * padding < span) {
        throw new IllegalArgumentException(
            "Sequence %d has %d rows, too few for a kernel that spans %d. Give Conv1d more padding"
                .formatted(s, length, span));
      }
      for (int first = -padding; first + span <= length + padding; first += stride) {
        for (int at = first; at < first + span; at += dilation) {
          taps.add(at >= 0 && at < length ? sequences.start(s) + at : zeroRow);
        }
        lengths[s]++;
      }
    }
    Var padded = padding == 0 ? x : Var.cat(0, x, Var.full(x.step(), 0, 1, inputs));
    Var windows = padded.rows(taps.build().toArray()).reshape(-1, kernel * inputs);
    Var matrix = weight.in(x).transpose(1, 2).reshape(-1, kernel * inputs);
    boolean sameLengths = stride == 1 && 2 * padding == span - 1;
    return windows
        .over(sameLengths ? sequences : Offsets.of(x.step().scope(), lengths))
        .linear(matrix, bias.in(x));
  }
}
