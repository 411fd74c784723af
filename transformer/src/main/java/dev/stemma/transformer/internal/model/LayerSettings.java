package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Activation;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Linear;
import dev.stemma.transformer.ModelConfig;

/**
 * The numbers of a stack of layers, whatever a configuration calls them.
 *
 * @param innerWidth the width inside the feed-forward block
 * @param attentionDropout the share of attention weights that training drops
 * @param attendedDropout the share that it drops of the attention block's output
 */
record LayerSettings(
    int layers,
    int width,
    int heads,
    int innerWidth,
    Activation activation,
    float epsilon,
    float dropout,
    float attentionDropout,
    float attendedDropout,
    Initializer initializer) {

  Linear linear(int inputs, int outputs) {
    return new Linear(inputs, outputs, initializer);
  }

  /** Reads BERT's keys. Only the default sizes differ among the models that use them. */
  static LayerSettings ofBert(ModelConfig config, int defaultWidth) {
    config.require("position_embedding_type", "absolute");
    config.require("is_decoder", false);
    config.require("add_cross_attention", false);
    int width = config.size("hidden_size", defaultWidth);
    float dropout = config.dropout("hidden_dropout_prob", 0.1f);
    return new LayerSettings(
        config.layers("num_hidden_layers", 12),
        width,
        config.heads("num_attention_heads", defaultWidth / 64, width),
        config.size("intermediate_size", 4 * defaultWidth),
        config.activation("hidden_act", "gelu"),
        config.fraction("layer_norm_eps", 1e-12f),
        dropout,
        config.dropout("attention_probs_dropout_prob", 0.1f),
        dropout,
        config.initializer());
  }

  static LayerSettings ofDistilBert(ModelConfig config) {
    int width = config.size("dim", 768);
    return new LayerSettings(
        config.layers("n_layers", 6),
        width,
        config.heads("n_heads", 12, width),
        config.size("hidden_dim", 3072),
        config.activation("activation", "gelu"),
        1e-12f,
        config.dropout("dropout", 0.1f),
        config.dropout("attention_dropout", 0.1f),
        0,
        config.initializer());
  }
}
