package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Reductions;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Names;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.Tensor;
import java.util.List;
import java.util.stream.IntStream;

/** A learned, scaled mean of an encoder's top layers (Peters et al., 2018). */
final class LayerMix {
  private static final int MOST_LAYERS = 4;
  private static final float DROPOUT = 0.1f;

  private final int layers;
  private final Parameter logits;
  private final Parameter scale;

  LayerMix(Names names, int encoderLayers) {
    this.layers = Math.min(MOST_LAYERS, encoderLayers);
    this.logits = names.bias("logits", Initializer.zeros(), 1, MOST_LAYERS);
    this.scale = names.bias("scale", Initializer.constant(1), 1, 1);
  }

  int layers() {
    return layers;
  }

  Tensor apply(Step step, List<Tensor> states) {
    Tensor shares = Reductions.softmax(step, Shapes.slice(step, logits.in(step), 0, layers));
    Tensor weights =
        Elementwise.multiply(step, Elementwise.dropout(step, shares, DROPOUT), scale.in(step));
    return IntStream.range(0, layers)
        .mapToObj(i -> Elementwise.multiply(step, states.get(i), Shapes.slice(step, weights, i, 1)))
        .reduce((sum, term) -> Elementwise.add(step, sum, term))
        .orElseThrow();
  }
}
