package dev.stemma.transformer.internal.model;

import static dev.stemma.transformer.internal.model.Network.PRETRAINED;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Attention;
import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Products;
import dev.stemma.autograd.SelfAttention.RelativeTerms;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.nn.LayerNorm;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Names;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;

/**
 * A layer whose attention score has three terms, each with its own bias on the query: one for the
 * key's content, one for its distance, and one for whether it lies in the same segment.
 */
final class XlNetLayer {
  /**
   * What all layers need to know of a batch.
   *
   * @param sinusoids [distances, width], for just the distances that occur in the batch
   * @param segments each piece's segment
   * @param headColumns [heads, width]: 1 in each head's own columns, and 0 elsewhere
   */
  record Context(Offsets sequences, Tensor sinusoids, Tensor segments, Tensor headColumns) {}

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

  XlNetLayer(Names names, LayerSettings settings) {
    this.settings = settings;
    int width = settings.width();
    int heads = settings.heads();
    Names attention = names.under("rel_attn");
    queryKeyValue = Linear.withoutBias(attention.stacked("q", "k", "v"), width, width, PRETRAINED);
    distanceKeys = Linear.withoutBias(attention.under("r"), width, width, PRETRAINED);
    segmentKeys = attention.weight("seg_embed", PRETRAINED, 2, heads, width / heads);
    contentBias = attention.bias("r_w_bias", PRETRAINED, heads, width / heads);
    distanceBias = attention.bias("r_r_bias", PRETRAINED, heads, width / heads);
    segmentBias = attention.bias("r_s_bias", PRETRAINED, heads, width / heads);
    attentionOutput = Linear.withoutBias(attention.under("o"), width, width, PRETRAINED);
    attentionNorm = new LayerNorm(attention.under("layer_norm"), width, settings.epsilon());
    expand = new Linear(names.under("ff.layer_1"), width, settings.innerWidth(), PRETRAINED);
    contract = new Linear(names.under("ff.layer_2"), settings.innerWidth(), width, PRETRAINED);
    outputNorm = new LayerNorm(names.under("ff.layer_norm"), width, settings.epsilon());
  }

  /** The top layer's output is dropped out too. */
  Layer on(Step step, Context context, boolean isTop) {
    return new Layer(
        x -> Elementwise.dropout(step, apply(step, x, context), isTop ? settings.dropout() : 0),
        (x, head) -> {
          Tensor qkv = queryKeyValue.apply(step, x);
          Tensor queries =
              Elementwise.add(step, Layer.third(step, qkv, 0), rows(step, contentBias, 1));
          return attention(step, qkv, context)
              .weights(step, queries, Layer.third(step, qkv, 1), head);
        });
  }

  /** [n, width] to [n, width]. */
  private Tensor apply(Step step, Tensor x, Context context) {
    Tensor qkv = queryKeyValue.apply(step, x); // [n, 3 * width]
    Attention attention = attention(step, qkv, context).withDropout(settings.attentionDropout());
    Tensor queriesOnly =
        Shapes.concatenate(
            step, rows(step, contentBias, 1), step.scope().filled(0, 1, 2 * settings.width()));
    Tensor attended =
        attentionOutput.apply(
            step, attention.attend(step, Elementwise.add(step, qkv, queriesOnly)));
    Tensor mixed = attentionNorm.apply(step, attended, settings.attendedDropout(), x);
    Tensor inner = expand.apply(step, mixed, settings.activation()); // [n, innerWidth]
    Tensor thinned = Elementwise.dropout(step, inner, settings.dropout());
    return outputNorm.apply(step, contract.apply(step, thinned), settings.dropout(), mixed);
  }

  private Attention attention(Step step, Tensor qkv, Context context) {
    Tensor queries = Layer.third(step, qkv, 0);
    var terms =
        new RelativeTerms(
            Elementwise.add(step, queries, rows(step, distanceBias, 1)),
            distanceKeys.apply(step, context.sinusoids()),
            context.segments(),
            segmentScores(step, queries, context.headColumns()));
    return Attention.over(context.sequences(), settings.heads()).withRelative(terms);
  }

  /**
   * [n, heads]: how much more a key scores in another segment than in the query's own. Softmax
   * ignores what all keys share, so the difference is enough.
   */
  private Tensor segmentScores(Step step, Tensor queries, Tensor headColumns) {
    Tensor otherMinusSame = step.scope().of(new float[] {-1, 1}, 1, 2);
    Tensor difference = Products.matmul(step, otherMinusSame, rows(step, segmentKeys, 2));
    Tensor keyOfHead = Elementwise.multiply(step, headColumns, difference); // [heads, width]
    Tensor ofBias =
        Products.linear(step, rows(step, segmentBias, 1), keyOfHead, null, Activation.NONE);
    return Products.linear(step, queries, keyOfHead, ofBias, Activation.NONE);
  }

  /** A parameter with its heads side by side. */
  private Tensor rows(Step step, Parameter parameter, int rows) {
    return Shapes.reshape(step, parameter.in(step), rows, settings.width());
  }
}
