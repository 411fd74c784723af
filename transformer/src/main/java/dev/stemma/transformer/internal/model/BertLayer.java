package dev.stemma.transformer.internal.model;

import static dev.stemma.transformer.internal.model.Network.PRETRAINED;

import dev.stemma.autograd.Attention;
import dev.stemma.autograd.Intermediate;
import dev.stemma.autograd.Step;
import dev.stemma.nn.LayerNorm;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Names;
import dev.stemma.tensor.Tensor;
import java.util.List;

/** Self-attention, then a feed-forward block, each added to its input and normalised. */
final class BertLayer {
  /** What a checkpoint calls the stack of layers, and the parts of each. */
  record Naming(
      String stack,
      List<String> queryKeyValue,
      String attentionOutput,
      String attentionNorm,
      String expand,
      String contract,
      String outputNorm) {
    static final Naming BERT =
        new Naming(
            "encoder",
            List.of("attention.self.query", "attention.self.key", "attention.self.value"),
            "attention.output.dense",
            "attention.output.LayerNorm",
            "intermediate.dense",
            "output.dense",
            "output.LayerNorm");
    static final Naming DISTILBERT =
        new Naming(
            "transformer",
            List.of("attention.q_lin", "attention.k_lin", "attention.v_lin"),
            "attention.out_lin",
            "sa_layer_norm",
            "ffn.lin1",
            "ffn.lin2",
            "output_layer_norm");
  }

  private final LayerSettings settings;
  private final Linear queryKeyValue;
  private final Linear attentionOutput;
  private final LayerNorm attentionNorm;
  private final Linear expand;
  private final Linear contract;
  private final LayerNorm outputNorm;

  BertLayer(Names names, Naming naming, LayerSettings settings) {
    this.settings = settings;
    int width = settings.width();
    Names stacked = names.stacked(naming.queryKeyValue().toArray(String[]::new));
    queryKeyValue = new Linear(stacked, width, width, PRETRAINED);
    attentionOutput = new Linear(names.under(naming.attentionOutput()), width, width, PRETRAINED);
    attentionNorm = new LayerNorm(names.under(naming.attentionNorm()), width, settings.epsilon());
    expand = new Linear(names.under(naming.expand()), width, settings.innerWidth(), PRETRAINED);
    contract = new Linear(names.under(naming.contract()), settings.innerWidth(), width, PRETRAINED);
    outputNorm = new LayerNorm(names.under(naming.outputNorm()), width, settings.epsilon());
  }

  Layer on(Step step, Attention attention) {
    return new Layer(
        x -> apply(step, x, attention.withDropout(settings.attentionDropout())),
        (x, head) -> {
          Tensor qkv = queryKeyValue.apply(step, x);
          return attention.weights(
              step, Layer.third(step, qkv, 0), Layer.third(step, qkv, 1), head);
        });
  }

  /** [n, width] to [n, width]. */
  private Tensor apply(Step step, Tensor x, Attention attention) {
    Intermediate qkv = queryKeyValue.apply(step, Intermediate.of(x)); // [n, 3 * width]
    Intermediate attended = attention.attend(step, qkv);
    Tensor mixed =
        attentionNorm.apply(
            step, attentionOutput.apply(step, attended), settings.attendedDropout(), x);
    Intermediate inner = expand.apply(step, Intermediate.of(mixed), settings.activation());
    return outputNorm.apply(step, contract.apply(step, inner), settings.dropout(), mixed);
  }
}
