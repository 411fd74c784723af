package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Step;
import dev.stemma.nn.Initializer;
import dev.stemma.tensor.Tensor;
import java.util.List;

/** An encoder's layers, from ids to hidden states. */
public interface Network {
  /** For the layers' constructors. It never runs, since a checkpoint gives every value. */
  Initializer PRETRAINED =
      (_, _, _) -> {
        throw new IllegalStateException("An encoder's weights come from its checkpoint");
      };

  Shape shape();

  /** The first layer's input, [all pieces, width], and the layers that are still to run. */
  record Stack(Tensor embedded, List<Layer> layers) {}

  /** The step is over the batch's sequences. */
  Stack begin(Step step, Batch batch);

  default int classificationPosition(int length) {
    return 0;
  }

  default Layout layout() {
    return new Layout() {};
  }
}
