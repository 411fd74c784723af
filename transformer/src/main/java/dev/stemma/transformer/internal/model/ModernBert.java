package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Attention;
import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Rotary;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.LayerNorm;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Names;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * ModernBERT (Warner et al., 2024): norms before each block, rotary positions, gated feed-forward
 * blocks, no biases, and a sliding window in most layers.
 */
final class ModernBert implements Network {
  private static final String GLOBAL = "full_attention";
  private static final String LOCAL = "sliding_attention";

  private final Config config;
  private final Shape shape;
  private final int heads;
  private final int window;
  private final double globalBase;
  private final double localBase;
  private final float embeddingDropout;
  private final Embedding words;
  private final LayerNorm firstNorm;
  private final List<Block> blocks;
  private final LayerNorm lastNorm;

  ModernBert(Config config, Names names) {
    this.config = config;
    Stream.of("norm_bias", "attention_bias", "mlp_bias").forEach(key -> config.require(key, false));
    config.requireAbsent("rope_scaling");
    int width = config.size("hidden_size", 768);
    shape =
        new Shape(
            config.size("vocab_size", 50368),
            width,
            config.layers("num_hidden_layers", 22),
            config.size("max_position_embeddings", 8192));
    heads = config.heads("num_attention_heads", 12, width);
    if (width / heads % 2 != 0) {
      throw config.mistaken("num_attention_heads", "one that leaves each head an even size");
    }
    window = config.size("local_attention", 128) / 2;
    globalBase = rotaryBase(GLOBAL, config.positive("global_rope_theta", 160_000));
    localBase = rotaryBase(LOCAL, config.positive("local_rope_theta", 10_000));
    embeddingDropout = config.dropout("embedding_dropout", 0);
    words =
        new Embedding(
            names.under("embeddings.tok_embeddings"), shape.vocabulary(), width, PRETRAINED);
    firstNorm = norm(names.under("embeddings.norm"));
    blocks =
        IntStream.range(0, shape.layers())
            .mapToObj(i -> new Block(names.under("layers." + i), i))
            .toList();
    lastNorm = norm(names.under("final_norm"));
  }

  @Override
  public Shape shape() {
    return shape;
  }

  @Override
  public Parameter wordEmbeddings() {
    return words.weight();
  }

  @Override
  public Stack begin(Step step, Batch batch) {
    int[] positions = batch.sequences.positions();
    Attention all = Attention.over(batch.sequences, heads);
    Rotary global = new Rotary(step, positions, heads, shape.width() / heads, globalBase);
    Rotary local = new Rotary(step, positions, heads, shape.width() / heads, localBase);
    Tensor embedded = firstNorm.apply(step, words.apply(step, batch.ids));
    return new Stack(
        Elementwise.dropout(step, embedded, embeddingDropout),
        blocks.stream()
            .map(
                b ->
                    b.isGlobal
                        ? b.on(step, all, global)
                        : b.on(step, all.withWindow(window, window), local))
            .toList());
  }

  private double rotaryBase(String layerType, double fallback) {
    Config rope = config.section("rope_parameters").section(layerType);
    rope.require("rope_type", "default");
    return rope.positive("rope_theta", fallback);
  }

  private LayerNorm norm(Names names) {
    return LayerNorm.withoutBias(names, shape.width(), config.fraction("norm_eps", 1e-5f));
  }

  private final class Block {
    private final Activation activation = config.activation("hidden_activation");
    private final float attentionDropout = config.dropout("attention_dropout", 0);
    private final float innerDropout = config.dropout("mlp_dropout", 0);
    private final int inner = config.size("intermediate_size", 1152);
    private final boolean isGlobal;
    private final @Nullable LayerNorm attentionNorm;
    private final Linear queryKeyValue;
    private final Linear attentionOutput;
    private final LayerNorm innerNorm;
    private final Linear expand;
    private final Linear contract;

    Block(Names names, int index) {
      int width = shape.width();
      String usual = index % config.size("global_attn_every_n_layers", 3) == 0 ? GLOBAL : LOCAL;
      isGlobal =
          config
              .section("layer_types")
              .choice("" + index, usual, Map.of(GLOBAL, true, LOCAL, false));
      attentionNorm = index == 0 ? null : norm(names.under("attn_norm"));
      queryKeyValue = Linear.withoutBias(names.under("attn.Wqkv"), width, 3 * width, PRETRAINED);
      attentionOutput = Linear.withoutBias(names.under("attn.Wo"), width, width, PRETRAINED);
      innerNorm = norm(names.under("mlp_norm"));
      expand = Linear.withoutBias(names.under("mlp.Wi"), width, 2 * inner, PRETRAINED);
      contract = Linear.withoutBias(names.under("mlp.Wo"), inner, width, PRETRAINED);
    }

    Layer on(Step step, Attention attention, Rotary rotary) {
      return new Layer(
          x -> {
            Tensor[] qkv = project(step, x, rotary);
            Tensor attended =
                attention.withDropout(attentionDropout).attend(step, qkv[0], qkv[1], qkv[2]);
            Tensor change =
                Elementwise.dropout(step, attentionOutput.apply(step, attended), attentionDropout);
            Tensor y = feedForward(step, Elementwise.add(step, x, change));
            return equals(blocks.getLast()) ? lastNorm.apply(step, y) : y;
          },
          (x, head) -> {
            Tensor[] qkv = project(step, x, rotary);
            return attention.weights(step, qkv[0], qkv[1], head);
          });
    }

    private Tensor[] project(Step step, Tensor x, Rotary rotary) {
      Tensor qkv =
          queryKeyValue.apply(step, attentionNorm == null ? x : attentionNorm.apply(step, x));
      Tensor q = rotary.rotate(step, Layer.third(step, qkv, 0));
      Tensor k = rotary.rotate(step, Layer.third(step, qkv, 1));
      return new Tensor[] {q, k, Layer.third(step, qkv, 2)};
    }

    private Tensor feedForward(Step step, Tensor x) {
      Tensor both = expand.apply(step, innerNorm.apply(step, x)); // [n, 2 * inner]
      Tensor active = Elementwise.activate(step, Shapes.slice(step, both, 0, inner), activation);
      Tensor gated = Elementwise.multiply(step, active, Shapes.slice(step, both, inner, inner));
      return Elementwise.add(
          step, x, contract.apply(step, Elementwise.dropout(step, gated, innerDropout)));
    }
  }
}
