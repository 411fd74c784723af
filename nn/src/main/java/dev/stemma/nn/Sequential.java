package dev.stemma.nn;

import dev.stemma.autograd.Var;
import java.util.List;

/**
 * Layers and functions in a row. As in PyTorch, each layer is named by its place among them.
 *
 * {@snippet :
 * var mlp = new Sequential(new Linear(2, 16), Var::tanh, x -> x.dropout(0.1f), new Linear(16, 2));
 * }
 */
public final class Sequential extends Layer implements Transform {
  private final List<Transform> stages;

  /** A layer of your own can stand here if it implements {@link Transform}. */
  public Sequential(Transform... stages) {
    this.stages = List.of(stages);
    for (int place = 0; place < stages.length; place++) {
      if (stages[place] instanceof Layer layer) {
        add(Integer.toString(place), layer);
      }
    }
  }

  @Override
  public Var forward(Var x) {
    Var result = x;
    for (Transform stage : stages) {
      result = stage.forward(result);
    }
    return result;
  }
}
