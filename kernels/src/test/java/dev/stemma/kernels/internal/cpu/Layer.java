package dev.stemma.kernels.internal.cpu;

import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AdamStep;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Normalized;
import dev.stemma.tensor.spi.Unary;
import dev.stemma.tensor.spi.View;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The forward and backward operations of a small transformer layer, on tensors made once. */
final class Layer {
  private static final int ROWS = 27;
  private static final int WIDTH = 128;
  private static final int HEADS = 4;
  private static final Dropout DROPOUT = new Dropout(0.1f, 7);

  private final List<Runnable> operations = new ArrayList<>();
  private final List<Tensor> results = new ArrayList<>();
  private final Scope scope;

  Layer(Backend d, Scope scope) {
    this.scope = scope;
    Tensor x = random(scope, ROWS, WIDTH);
    Tensor weight = random(scope, 3 * WIDTH, WIDTH);
    Tensor gain = random(scope, WIDTH);
    Tensor sums = result(ROWS, 3 * WIDTH);
    Tensor qkv = result(ROWS, 3 * WIDTH);
    Tensor dQkv = result(ROWS, 3 * WIDTH);
    Tensor mixed = result(ROWS, WIDTH);
    Tensor logSums = result(ROWS, HEADS);
    Tensor y = result(ROWS, WIDTH);
    Tensor dX = result(ROWS, WIDTH);
    Tensor dGain = result(WIDTH);
    Tensor norm = result(1);
    Normalized kept = new Normalized(result(ROWS, WIDTH), result(ROWS));
    AdamStep.State state =
        new AdamStep.State(
            result(weight.shape()),
            result(weight.shape()),
            result(weight.shape()),
            result(weight.shape()));
    AttentionInputs attention =
        AttentionInputs.ofQkv(qkv, Offsets.of(scope, 20, 7), HEADS, DROPOUT, null);

    operations.add(() -> results.forEach(tensor -> d.fill(tensor, 0.5f)));
    operations.add(() -> d.linear(x, weight, null, Unary.GELU, sums, qkv));
    operations.add(() -> d.attention(attention, null, mixed, logSums));
    operations.add(() -> d.addNorm(mixed, null, DROPOUT, x, gain, gain, 1e-5f, kept, y));
    operations.add(() -> d.addNormBackward(x, kept, gain, DROPOUT, dX, null, null, dGain, dGain));
    operations.add(
        () ->
            d.attentionBackward(
                attention, null, mixed, logSums, dX, AttentionInputs.Gradients.ofQkv(dQkv, null)));
    operations.add(() -> d.map(Unary.GELU.gradient(), View.of(dQkv), View.of(dQkv), View.of(sums)));
    operations.add(() -> d.matmul(dQkv, false, weight, false, dX, true));
    operations.add(() -> d.matmul(dQkv, true, x, false, state.gradients(), true));
    operations.add(() -> d.addSquares(state.gradients(), null, norm));
    operations.add(
        () -> d.adamW(new AdamStep(0.1f, 0.9f, 0.99f, 1e-8f, 0.1f, 5, 2), state, null, norm));
  }

  static Tensor random(Scope scope, int... shape) {
    Tensor tensor = scope.empty(shape);
    float[] cells = new float[(int) tensor.size()];
    Random random = new Random(cells.length);
    for (int i = 0; i < cells.length; i++) {
      cells[i] = random.nextFloat(-0.3f, 0.3f);
    }
    tensor.set(cells);
    return tensor;
  }

  void step() {
    operations.forEach(Runnable::run);
  }

  Object[] cells() {
    return results.stream().map(Tensor::toArray).toArray();
  }

  private Tensor result(int... shape) {
    results.add(scope.empty(shape));
    return results.getLast();
  }
}
