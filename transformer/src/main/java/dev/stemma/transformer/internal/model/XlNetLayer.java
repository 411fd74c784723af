package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Attention;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Layer;
import dev.stemma.nn.LayerNorm;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * A layer whose attention score has three terms, each with its own bias on the query: one for the
 * key's content, one for its distance, and one for whether it lies in the same segment.
 */
final class XlNetLayer extends Layer {
  /**
   * What all layers need to know of a batch.
   *
   * @param sinusoids [distances, width], for just the distances that occur in the batch
   * @param segments each piece's segment
   * @param headColumns [heads, width]: 1 in each head's own columns, and 0 elsewhere
   */
  record Context(Offsets sequences, Var sinusoids, Tensor segments, Var headColumns) {}

  private final LayerSettings settings;
  private final Linear queryKeyValue;
  private final Linear distanceKeys;
  private final Parameter segmentKeys;
  private final Parameter contentBias;
  private final Parameter distanceBias;
  private final Parameter segmentBias;
  private final Linear attentionOutput;
  private final LayerNorm attentionNorm;
  private final Linear expand;
  private final Linear contract;
  private final LayerNorm outputNorm;

  XlNetLayer(LayerSettings settings) {
    this.settings = settings;
    int width = settings.width();
    int heads = settings.heads();
    Initializer initializer = settings.initializer();
    Supplier<Linear> square = () -> Linear.withoutBias(width, width, initializer);
    queryKeyValue = addStacked(square.get(), "rel_attn.q", "rel_attn.k", "rel_attn.v");
    distanceKeys = add("rel_attn.r", square.get());
    segmentKeys = weight("rel_attn.seg_embed", initializer, 2, heads, width / heads);
    contentBias = bias("rel_attn.r_w_bias", initializer, heads, width / heads);
    distanceBias = bias("rel_attn.r_r_bias", initializer, heads, width / heads);
    segmentBias = bias("rel_attn.r_s_bias", initializer, heads, width / heads);
    attentionOutput = add("rel_attn.o", square.get());
    attentionNorm = add("rel_attn.layer_norm", new LayerNorm(width, settings.epsilon()));
    expand = add("ff.layer_1", settings.linear(width, settings.innerWidth()));
    contract = add("ff.layer_2", settings.linear(settings.innerWidth(), width));
    outputNorm = add("ff.layer_norm", new LayerNorm(width, settings.epsilon()));
  }

  /** [n, width] to [n, width], or to the rows of that which are wanted. */
  Var forward(Var x, Context context, UnaryOperator<Var> wanted) {
    Var residual = wanted.apply(x);
    float dropout = settings.dropout();
    Var qkv = queryKeyValue.forward(x); // [n, 3 * width]
    Attention attention = attention(qkv, context).withDropout(dropout);
    Var queriesOnly =
        Var.cat(1, rows(contentBias, x), Var.full(x.step(), 0, 1, 2 * settings.width()));
    Var attended = attentionOutput.forward(wanted.apply(attention.attend(qkv.add(queriesOnly))));
    Var mixed = attentionNorm.forward(attended.dropout(dropout).add(residual));
    Var inner = expand.forward(mixed).activate(settings.activation()).dropout(dropout);
    return outputNorm.forward(contract.forward(inner).dropout(dropout).add(mixed));
  }

  Var attentionWeights(Var x, Context context, int head) {
    Var qkv = queryKeyValue.forward(x);
    Var queries = qkv.narrow(1, 0, settings.width()).add(rows(contentBias, x));
    Var keys = qkv.narrow(1, settings.width(), settings.width());
    return attention(qkv, context).weights(queries, keys, head);
  }

  private Attention attention(Var qkv, Context context) {
    Var queries = qkv.narrow(1, 0, settings.width());
    return Attention.over(context.sequences(), settings.heads())
        .withRelative(
            queries.add(rows(distanceBias, qkv)),
            distanceKeys.forward(context.sinusoids()),
            context.segments(),
            segmentScores(queries, context.headColumns()));
  }

  /**
   * [n, heads]: how much more a key scores in another segment than in the query's own. Softmax
   * ignores what all keys share, so the difference is enough.
   */
  private Var segmentScores(Var queries, Var headColumns) {
    Var otherMinusSame = Var.of(queries.step(), new float[] {-1, 1}, 1, 2);
    Var keyOfHead = headColumns.mul(otherMinusSame.matmul(rows(segmentKeys, queries)));
    return queries.linear(keyOfHead, rows(segmentBias, queries).linear(keyOfHead, null));
  }

  /** A parameter with its heads side by side, in the step of x. */
  private Var rows(Parameter parameter, Var x) {
    return parameter.in(x).reshape(-1, settings.width());
  }
}
