package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Attention;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Parameter;
import dev.stemma.transformer.EncoderInput;
import dev.stemma.transformer.ModelConfig;
import dev.stemma.transformer.Network;
import dev.stemma.transformer.internal.model.BertEmbeddings.Tables;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** BERT (Devlin et al., 2019), and the encoders that differ from it only in names and tables. */
sealed class Bert extends Network permits MpNet {
  final LayerSettings settings;
  private final Tables tables;
  private final BertEmbeddings embeddings;
  private final @Nullable Linear projection;
  private final List<BertLayer> layers;

  Bert(BertNaming names, LayerSettings settings, Tables tables) {
    this.settings = settings;
    this.tables = tables;
    embeddings = add("embeddings", new BertEmbeddings(tables, settings));
    projection =
        tables.width() == settings.width()
            ? null
            : add("embeddings_project", settings.linear(tables.width(), settings.width()));
    layers = addList(names.stack(), settings.layers(), _ -> new BertLayer(names, settings));
  }

  static Bert original(ModelConfig config) {
    LayerSettings settings = LayerSettings.ofBert(config, 768);
    Tables tables = Tables.of(config, segments(config), settings.width());
    return new Bert(BertNaming.BERT, settings, tables);
  }

  /** RoBERTa (Liu et al., 2019) and XLM-R (Conneau et al., 2020) start their positions later. */
  static Bert roberta(ModelConfig config) {
    LayerSettings settings = LayerSettings.ofBert(config, 768);
    Tables tables = Tables.afterPadding(config, segments(config), settings.width());
    return new Bert(BertNaming.BERT, settings, tables);
  }

  /** ELECTRA (Clark et al., 2020) may have narrow embeddings, which it projects to full width. */
  static Bert electra(ModelConfig config) {
    Tables tables = Tables.of(config, segments(config), config.size("embedding_size", 128));
    return new Bert(BertNaming.BERT, LayerSettings.ofBert(config, 256), tables);
  }

  /** DistilBERT (Sanh et al., 2019) has no segments. */
  static Bert distilled(ModelConfig config) {
    LayerSettings settings = LayerSettings.ofDistilBert(config);
    return new Bert(BertNaming.DISTILBERT, settings, Tables.of(config, 0, settings.width()));
  }

  private static int segments(ModelConfig config) {
    return config.size("type_vocab_size", 2);
  }

  @Override
  public Dimensions dimensions() {
    return new Dimensions(tables.words(), settings.width(), layers.size(), tables.maxPieces());
  }

  @Override
  public Parameter wordEmbeddings() {
    return embeddings.words.weight();
  }

  @Override
  public Var embed(EncoderInput input) {
    Var embedded = embeddings.forward(input).dropout(settings.dropout());
    return projection == null ? embedded : projection.forward(embedded);
  }

  @Override
  public List<Block> blocks(EncoderInput input) {
    Attention attention = attention(input);
    return layers.stream()
        .<Block>map(
            layer ->
                new BoundLayer(
                    (x, wanted) -> layer.forward(x, attention, wanted),
                    (x, head) -> layer.attentionWeights(x, attention, head)))
        .toList();
  }

  /** A buffer of indices, or the projection that ELECTRA once saved even where it had no use. */
  @Override
  public boolean ignores(String name) {
    return name.matches("embeddings\\.token_type_ids|embeddings_project\\..*");
  }

  Attention attention(EncoderInput input) {
    return Attention.over(input.sequences(), settings.heads())
        .withDropout(settings.attentionDropout());
  }
}
