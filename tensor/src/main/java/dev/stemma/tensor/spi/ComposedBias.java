package dev.stemma.tensor.spi;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The operations of {@link Backend} that add a layer's bias, spelt in the others. BF16 tensors are
 * converted on the host, so that all the arithmetic is in fp32.
 */
final class ComposedBias {
  private ComposedBias() {}

  static void activation(Backend device, Unary f, Tensor x, @Nullable Tensor bias, Tensor y) {
    try (Temporaries t = new Temporaries(device)) {
      writeRounded(device, y, exact -> device.unary(f, sum(t, x, bias), exact));
    }
  }

  static void activationBackward(
      Backend device,
      Unary f,
      Tensor x,
      @Nullable Tensor bias,
      Tensor dY,
      Tensor dX,
      @Nullable Tensor dBias) {
    try (Temporaries t = new Temporaries(device)) {
      Tensor given = sum(t, dY, null);
      writeRounded(
          device,
          dX,
          exact -> {
            if (f != Unary.IDENTITY) {
              device.unaryBackward(f, sum(t, x, bias), given, exact);
            } else if (!exact.equals(given)) {
              device.unary(f, given, exact);
            }
            if (dBias != null) {
              device.addColumnSums(exact, dBias);
            }
          });
    }
  }

  static void attention(
      Backend device, AttentionInputs in, @Nullable Tensor qkvBias, Tensor y, Tensor logSums) {
    try (Temporaries t = new Temporaries(device)) {
      writeRounded(device, y, exact -> device.attention(biased(t, in, qkvBias), exact, logSums));
    }
  }

  /** y is worked out again, since its rounding would cost the gradients some digits. */
  static void attentionBackward(
      Backend device,
      AttentionInputs in,
      @Nullable Tensor qkvBias,
      Tensor logSums,
      Tensor dY,
      AttentionInputs.Gradients to) {
    try (Temporaries t = new Temporaries(device)) {
      AttentionInputs biased = biased(t, in, qkvBias);
      Tensor y = t.scope.empty(dY.shape());
      device.attention(biased, y, t.scope.empty(logSums.shape()));
      writeRounded(
          device,
          to.q().tensor(),
          exact ->
              device.attentionBackward(
                  biased,
                  y,
                  logSums,
                  sum(t, dY, null),
                  new AttentionInputs.Gradients(
                      within(exact, to.q()),
                      within(exact, to.k()),
                      within(exact, to.v()),
                      to.bias(),
                      null)));
    }
  }

  /** x + bias in fp32: x itself, if there is nothing to do. */
  static Tensor sum(Temporaries t, Tensor x, @Nullable Tensor bias) {
    Tensor wide = x.type() == ElementType.F32 ? x : t.scope.of(x.toArray(), x.shape());
    return bias == null ? wide : t.of(Binary.ADD, wide, bias);
  }

  /** Has y written in fp32, and rounds the result if y is BF16. */
  static void writeRounded(Backend device, Tensor y, Consumer<Tensor> write) {
    if (y.type() == ElementType.F32) {
      write.accept(y);
      return;
    }
    try (Scope scope = device.scope()) {
      Tensor exact = scope.empty(y.shape());
      write.accept(exact);
      y.set(exact.toArray());
    }
  }

  private static AttentionInputs biased(Temporaries t, AttentionInputs in, @Nullable Tensor bias) {
    Tensor qkv = sum(t, in.q().tensor(), bias);
    return new AttentionInputs(
        within(qkv, in.q()),
        within(qkv, in.k()),
        within(qkv, in.v()),
        in.heads(),
        in.headSize(),
        in.queries(),
        in.keys(),
        in.scale(),
        in.before(),
        in.after(),
        in.bias(),
        null,
        in.dropout());
  }

  private static Strided within(Tensor other, Strided part) {
    return new Strided(other, part.first(), part.rowStride(), part.columnStride());
  }
}
