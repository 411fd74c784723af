package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Var;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Layer;
import dev.stemma.nn.Parameter;
import java.util.List;
import java.util.stream.IntStream;

/** A learned, scaled mean of an encoder's top layers (Peters et al., 2018). */
final class LayerMix extends Layer {
  private static final int MOST_LAYERS = 4;
  private static final float DROPOUT = 0.1f;

  private final int layers;
  private final Parameter logits;
  private final Parameter scale;

  LayerMix(int encoderLayers) {
    this.layers = Math.min(MOST_LAYERS, encoderLayers);
    this.logits = bias("logits", Initializer.zeros(), 1, MOST_LAYERS);
    this.scale = bias("scale", Initializer.constant(1), 1, 1);
  }

  int layers() {
    return layers;
  }

  Var forward(List<Var> states) {
    Var shares = logits.in(states.getFirst()).narrow(1, 0, layers).softmax(1);
    Var weights = shares.dropout(DROPOUT).mul(scale.in(shares));
    return IntStream.range(0, layers)
        .mapToObj(i -> states.get(i).mul(weights.narrow(1, i, 1)))
        .reduce(Var::add)
        .orElseThrow();
  }
}
