package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Attention;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Layer;
import dev.stemma.nn.LayerNorm;
import dev.stemma.nn.Linear;
import java.util.List;
import java.util.function.UnaryOperator;

/** Self-attention, then a feed-forward block, each added to its input and normalised. */
final class BertLayer extends Layer {
  private final LayerSettings settings;
  private final Linear queryKeyValue;
  private final Linear attentionOutput;
  private final LayerNorm attentionNorm;
  private final Linear expand;
  private final Linear contract;
  private final LayerNorm outputNorm;

  BertLayer(BertNaming names, LayerSettings settings) {
    this.settings = settings;
    int width = settings.width();
    Linear each = settings.linear(width, width);
    queryKeyValue = addStacked(each, names.query(), names.key(), names.value());
    attentionOutput = add(names.attentionOutput(), settings.linear(width, width));
    attentionNorm = add(names.attentionNorm(), new LayerNorm(width, settings.epsilon()));
    expand = add(names.expand(), settings.linear(width, settings.innerWidth()));
    contract = add(names.contract(), settings.linear(settings.innerWidth(), width));
    outputNorm = add(names.outputNorm(), new LayerNorm(width, settings.epsilon()));
  }

  /** [n, width] to [n, width], or to the rows of that which are wanted. */
  Var forward(Var x, Attention attention, UnaryOperator<Var> wanted) {
    Var residual = wanted.apply(x);
    Var qkv = queryKeyValue.forward(x); // [n, 3 * width]
    Var attended = attentionOutput.forward(wanted.apply(attention.attend(qkv)));
    Var mixed = attentionNorm.forward(attended.dropout(settings.attendedDropout()).add(residual));
    Var inner = expand.forward(mixed).activate(settings.activation()); // [n, innerWidth]
    return outputNorm.forward(contract.forward(inner).dropout(settings.dropout()).add(mixed));
  }

  Var attentionWeights(Var x, Attention attention, int head) {
    List<Var> qkv = queryKeyValue.forward(x).chunk(3, 1);
    return attention.weights(qkv.get(0), qkv.get(1), head);
  }
}
