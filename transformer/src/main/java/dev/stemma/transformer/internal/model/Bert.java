package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Attention;
import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Names;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.internal.model.BertEmbeddings.Tables;
import dev.stemma.transformer.internal.model.BertLayer.Naming;
import java.util.List;
import java.util.Stack;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** BERT (Devlin et al., 2019), and the encoders that differ from it only in names and tables. */
final class Bert implements Network {
  private final Shape shape;
  private final LayerSettings settings;
  private final BertEmbeddings embeddings;
  private final @Nullable Linear projection;
  private final List<BertLayer> layers;

  private Bert(Names names, Naming naming, LayerSettings settings, Tables tables) {
    shape = new Shape(tables.words(), settings.width(), settings.layers(), tables.maxPieces());
    this.settings = settings;
    embeddings = new BertEmbeddings(names.under("embeddings"), tables, settings.epsilon());
    projection =
        tables.width() == shape.width()
            ? null
            : new Linear(
                names.under("embeddings_project"), tables.width(), shape.width(), PRETRAINED);
    layers =
        IntStream.range(0, settings.layers())
            .mapToObj(
                i -> new BertLayer(names.under(naming.stack() + ".layer." + i), naming, settings))
            .toList();
  }

  static Bert original(Config config, Names names) {
    LayerSettings settings = LayerSettings.ofBert(config, 768);
    Tables tables = Tables.of(config, segments(config), settings.width());
    return new Bert(names, Naming.BERT, settings, tables);
  }

  /** RoBERTa (Liu et al., 2019) and XLM-R (Conneau et al., 2020) start their positions later. */
  static Bert roberta(Config config, Names names) {
    LayerSettings settings = LayerSettings.ofBert(config, 768);
    Tables tables = Tables.afterPadding(config, segments(config), settings.width());
    return new Bert(names, Naming.BERT, settings, tables);
  }

  /** ELECTRA (Clark et al., 2020) may have narrow embeddings, which it projects to full width. */
  static Bert electra(Config config, Names names) {
    Tables tables = Tables.of(config, segments(config), config.size("embedding_size", 128));
    return new Bert(names, Naming.BERT, LayerSettings.ofBert(config, 256), tables);
  }

  /** DistilBERT (Sanh et al., 2019) has no segments. */
  static Bert distilled(Config config, Names names) {
    LayerSettings settings = LayerSettings.ofDistilBert(config);
    return new Bert(names, Naming.DISTILBERT, settings, Tables.of(config, 0, settings.width()));
  }

  private static int segments(Config config) {
    return config.size("type_vocab_size", 2);
  }

  @Override
  public Shape shape() {
    return shape;
  }

  @Override
  public Parameter wordEmbeddings() {
    return embeddings.words.weight();
  }

  @Override
  public Stack begin(Step step, Batch batch) {
    Tensor embedded = Elementwise.dropout(step, embeddings.apply(step, batch), settings.dropout());
    Attention attention = Attention.over(batch.sequences, settings.heads());
    return new Stack(
        projection == null ? embedded : projection.apply(step, embedded),
        layers.stream().map(layer -> layer.on(step, attention)).toList());
  }
}
