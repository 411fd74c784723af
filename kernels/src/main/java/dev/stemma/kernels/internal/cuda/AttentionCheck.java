package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.reference.ReferenceDevice;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceProvider.Unavailable;
import dev.stemma.tensor.spi.Dropout;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Tries attention, forward and backward, against the reference device. Each driver compiles the
 * kernels anew, and these lean on it most: better no GPU than one that trains wrongly in silence.
 */
final class AttentionCheck {
  private static final int ROWS = 19;
  private static final int SIZE = 8;

  /** For elements of about 1, several times what bf16 explains. */
  private static final float TOLERANCE = 0.03f;

  private AttentionCheck() {}

  static void run(Backend device) throws Unavailable {
    try (Backend reference = new ReferenceDevice()) {
      float[] expected = gradients(reference);
      float[] actual = gradients(device);
      if (!IntStream.range(0, expected.length)
          .allMatch(i -> Math.abs(actual[i] - expected[i]) <= TOLERANCE)) {
        throw new Unavailable(
            "a trial of attention came out wrong on " + device.description() + ".");
      }
    }
  }

  private static float[] gradients(Backend device) {
    Random random = new Random(1);
    try (Scope scope = device.scope()) {
      Tensor qkv = randomRows(scope, random, 3 * SIZE);
      AttentionInputs inputs =
          AttentionInputs.ofQkv(
              qkv, Offsets.of(scope, ROWS - 2, 2), 1, new Dropout(0.25f, 1), null);
      Tensor y = scope.empty(ROWS, SIZE);
      Tensor logSums = scope.empty(ROWS, 1);
      Tensor dQkv = scope.empty(qkv.shape());
      device.attention(inputs, y, logSums);
      device.attentionBackward(
          inputs,
          y,
          logSums,
          randomRows(scope, random, SIZE),
          AttentionInputs.Gradients.ofQkv(dQkv, null));
      return dQkv.toArray();
    }
  }

  private static Tensor randomRows(Scope scope, Random random, int columns) {
    float[] elements = new float[ROWS * columns];
    for (int i = 0; i < elements.length; i++) {
      elements[i] = random.nextFloat(-1, 1);
    }
    return scope.of(elements, ROWS, columns);
  }
}
