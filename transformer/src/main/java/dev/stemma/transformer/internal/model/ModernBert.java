package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Attention;
import dev.stemma.autograd.Rotary;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Layer;
import dev.stemma.nn.LayerNorm;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Parameter;
import dev.stemma.transformer.EncoderInput;
import dev.stemma.transformer.ModelConfig;
import dev.stemma.transformer.Network;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * ModernBERT (Warner et al., 2024): norms before each block, rotary positions, gated feed-forward
 * blocks, no biases, and a sliding window in most layers.
 */
final class ModernBert extends Network {
  private static final String GLOBAL = "full_attention";
  private static final String LOCAL = "sliding_attention";

  private final ModelConfig config;
  private final Dimensions dimensions;
  private final int width;
  private final int heads;
  private final int window;
  private final double globalBase;
  private final double localBase;
  private final float embeddingDropout;
  private final Embedding words;
  private final LayerNorm firstNorm;
  private final List<PreNormLayer> layers;
  private final LayerNorm lastNorm;

  ModernBert(ModelConfig config) {
    this.config = config;
    Stream.of("norm_bias", "attention_bias", "mlp_bias").forEach(key -> config.require(key, false));
    config.requireAbsent("rope_scaling");
    width = config.size("hidden_size", 768);
    int vocabulary = config.size("vocab_size", 50368);
    int depth = config.layers("num_hidden_layers", 22);
    dimensions =
        new Dimensions(vocabulary, width, depth, config.size("max_position_embeddings", 8192));
    heads = config.heads("num_attention_heads", 12, width);
    if (width / heads % 2 != 0) {
      throw config.mistaken("num_attention_heads", "one that leaves each head an even size");
    }
    window = config.size("local_attention", 128) / 2;
    globalBase = rotaryBase(GLOBAL, config.positive("global_rope_theta", 160_000));
    localBase = rotaryBase(LOCAL, config.positive("local_rope_theta", 10_000));
    embeddingDropout = config.dropout("embedding_dropout", 0);
    words =
        add("embeddings.tok_embeddings", new Embedding(vocabulary, width, config.initializer()));
    firstNorm = add("embeddings.norm", norm());
    layers = addList("layers", depth, PreNormLayer::new);
    lastNorm = add("final_norm", norm());
  }

  @Override
  public Dimensions dimensions() {
    return dimensions;
  }

  @Override
  public Parameter wordEmbeddings() {
    return words.weight();
  }

  @Override
  public Var embed(EncoderInput input) {
    return firstNorm.forward(words.forward(input.step(), input.ids())).dropout(embeddingDropout);
  }

  @Override
  public List<Block> blocks(EncoderInput input) {
    int[] positions = input.sequences().positions();
    Attention all = Attention.over(input.sequences(), heads);
    Attention near = all.withWindow(window, window);
    Rotary global = new Rotary(input.step(), positions, heads, width / heads, globalBase);
    Rotary local = new Rotary(input.step(), positions, heads, width / heads, localBase);
    return layers.stream().map(l -> l.isGlobal ? l.on(all, global) : l.on(near, local)).toList();
  }

  private double rotaryBase(String layerType, double fallback) {
    ModelConfig rope = config.section("rope_parameters").section(layerType);
    rope.require("rope_type", "default");
    return rope.positive("rope_theta", fallback);
  }

  private LayerNorm norm() {
    return LayerNorm.withoutBias(width, config.fraction("norm_eps", 1e-5f));
  }

  private final class PreNormLayer extends Layer {
    private final Activation activation = config.activation("hidden_activation", "gelu");
    private final float attentionDropout = config.dropout("attention_dropout", 0);
    private final float innerDropout = config.dropout("mlp_dropout", 0);
    private final boolean isGlobal;
    private final @Nullable LayerNorm attentionNorm;
    private final Linear queryKeyValue;
    private final Linear attentionOutput;
    private final LayerNorm innerNorm;
    private final Linear expand;
    private final Linear contract;

    PreNormLayer(int index) {
      String usual = index % config.size("global_attn_every_n_layers", 3) == 0 ? GLOBAL : LOCAL;
      Map<String, Boolean> types = Map.of(GLOBAL, true, LOCAL, false);
      isGlobal = config.section("layer_types").choice("" + index, usual, types);
      int inner = config.size("intermediate_size", 1152);
      // What adds to the residual stream starts smaller, the more layers there are.
      double deviation = config.positive("initializer_range", 0.02);
      Initializer in = Initializer.normal(deviation);
      Initializer out = Initializer.normal(deviation / Math.sqrt(2 * dimensions.layers()));
      attentionNorm = index == 0 ? null : add("attn_norm", norm());
      queryKeyValue = add("attn.Wqkv", Linear.withoutBias(width, 3 * width, in));
      attentionOutput = add("attn.Wo", Linear.withoutBias(width, width, out));
      innerNorm = add("mlp_norm", norm());
      expand = add("mlp.Wi", Linear.withoutBias(width, 2 * inner, in));
      contract = add("mlp.Wo", Linear.withoutBias(inner, width, out));
    }

    Block on(Attention attention, Rotary rotary) {
      return new BoundLayer(
          (x, wanted) -> forward(x, attention.withDropout(attentionDropout), rotary, wanted),
          (x, head) -> {
            List<Var> qkv = project(x, rotary);
            return attention.weights(qkv.get(0), qkv.get(1), head);
          });
    }

    private Var forward(Var x, Attention attention, Rotary rotary, UnaryOperator<Var> wanted) {
      List<Var> qkv = project(x, rotary);
      Var attended = wanted.apply(attention.attend(qkv.get(0), qkv.get(1), qkv.get(2)));
      Var mixed = wanted.apply(x).add(attentionOutput.forward(attended).dropout(attentionDropout));
      List<Var> inner = expand.forward(innerNorm.forward(mixed)).chunk(2, 1);
      Var gated = inner.get(0).activate(activation).mul(inner.get(1));
      Var y = mixed.add(contract.forward(gated.dropout(innerDropout)));
      return equals(layers.getLast()) ? lastNorm.forward(y) : y;
    }

    private List<Var> project(Var x, Rotary rotary) {
      Var normalized = attentionNorm == null ? x : attentionNorm.forward(x);
      List<Var> qkv = queryKeyValue.forward(normalized).chunk(3, 1);
      return List.of(rotary.rotate(qkv.get(0)), rotary.rotate(qkv.get(1)), qkv.get(2));
    }
  }
}
