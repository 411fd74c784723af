package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Step;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.Tensor;
import java.util.List;

/** An encoder's layers, from ids to hidden states. */
public interface Network {
  Initializer PRETRAINED = Initializer.normal(0.02);

  /** The table [vocabulary, width] that a masked language model's last layer shares. */
  Parameter wordEmbeddings();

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
