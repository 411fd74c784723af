package dev.stemma.nn;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;

/**
 * A linear layer over a window that slides along each sequence of a packed batch. Its weight is
 * [outputs, window * inputs], which packs for inference. {@link Conv1d} has PyTorch's layout.
 */
public final class Convolution extends Layer {
  private final Linear kernel;
  private final int radius;

  /** The window reaches {@code radius} rows to each side, and sees zeros past a sequence's ends. */
  public Convolution(int inputs, int outputs, int radius, Initializer initializer) {
    this.kernel = add("", new Linear((2 * radius + 1) * inputs, outputs, initializer));
    this.radius = radius;
  }

  /** A layer that is at once {@linkplain Names#add added} under these names. */
  public Convolution(Names names, int inputs, int outputs, int radius, Initializer initializer) {
    this(inputs, outputs, radius, initializer);
    names.add(this);
  }

  /** [n, inputs] to [n, outputs]. */
  public Var forward(Var x, Offsets sequences) {
    return kernel.forward(x.with(Rows.windows(x.step(), x.tensor(), sequences, radius)));
  }

  /** {@link #forward} on a tensor, and then an activation. */
  public Tensor apply(Step step, Tensor x, Offsets sequences, Activation activation) {
    return forward(Var.of(step, x), sequences).activate(activation).tensor();
  }
}
