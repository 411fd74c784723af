package dev.stemma.transformer.internal.model;

/** What a checkpoint calls its stack of {@link BertLayer}s, and the parts of each. */
record BertNaming(
    String stack,
    String query,
    String key,
    String value,
    String attentionOutput,
    String attentionNorm,
    String expand,
    String contract,
    String outputNorm) {
  static final BertNaming BERT =
      new BertNaming(
          "encoder.layer",
          "attention.self.query",
          "attention.self.key",
          "attention.self.value",
          "attention.output.dense",
          "attention.output.LayerNorm",
          "intermediate.dense",
          "output.dense",
          "output.LayerNorm");
  static final BertNaming DISTILBERT =
      new BertNaming(
          "transformer.layer",
          "attention.q_lin",
          "attention.k_lin",
          "attention.v_lin",
          "attention.out_lin",
          "sa_layer_norm",
          "ffn.lin1",
          "ffn.lin2",
          "output_layer_norm");
  static final BertNaming MPNET =
      new BertNaming(
          "encoder.layer",
          "attention.attn.q",
          "attention.attn.k",
          "attention.attn.v",
          "attention.attn.o",
          "attention.LayerNorm",
          "intermediate.dense",
          "output.dense",
          "output.LayerNorm");
}
