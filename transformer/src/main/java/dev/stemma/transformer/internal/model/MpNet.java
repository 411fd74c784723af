package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Attention;
import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Indexing;
import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Names;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.internal.model.BertEmbeddings.Tables;
import dev.stemma.transformer.internal.model.BertLayer.Naming;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * MPNet (Song et al., 2020): RoBERTa's layers, whose attention scores all get the same learned bias
 * for the distance from query to key.
 */
final class MpNet implements Network {
  private static final int BUCKETS = 32;
  private static final int FARTHEST = 128;
  private static final Naming NAMING =
      new Naming(
          "encoder",
          List.of("attention.attn.q", "attention.attn.k", "attention.attn.v"),
          "attention.attn.o",
          "attention.LayerNorm",
          "intermediate.dense",
          "output.dense",
          "output.LayerNorm");

  private final Shape shape;
  private final LayerSettings settings;
  private final BertEmbeddings embeddings;
  private final Parameter biases;
  private final List<BertLayer> layers;

  MpNet(Config config, Names names) {
    config.require("relative_attention_num_buckets", BUCKETS);
    settings = LayerSettings.ofBert(config, 768);
    int words = config.size("vocab_size", 30527);
    int positions = config.integer("max_position_embeddings", 512, 3, 1 << 24);
    Tables tables = new Tables(words, positions, 0, settings.width(), 1);
    shape = new Shape(words, settings.width(), settings.layers(), tables.maxPieces());
    embeddings = new BertEmbeddings(names.under("embeddings"), tables, settings.epsilon());
    biases =
        names.weight(
            "encoder.relative_attention_bias.weight", PRETRAINED, BUCKETS, settings.heads());
    layers =
        IntStream.range(0, settings.layers())
            .mapToObj(i -> new BertLayer(names.under("encoder.layer." + i), NAMING, settings))
            .toList();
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
    Attention attention =
        Attention.over(batch.sequences, settings.heads()).withBias(bias(step, batch.sequences));
    return new Stack(
        Elementwise.dropout(step, embeddings.apply(step, batch), settings.dropout()),
        layers.stream().map(layer -> layer.on(step, attention)).toList());
  }

  /** [all pieces, heads, longest]. */
  private Tensor bias(Step step, Offsets sequences) {
    int longest = sequences.longest();
    int[] byDistance = IntStream.range(1 - longest, longest).map(MpNet::bucket).toArray();
    int[] buckets = new int[longest * longest];
    Arrays.setAll(buckets, pair -> byDistance[longest - 1 + pair % longest - pair / longest]);
    Tensor ofPairs = Rows.gather(step, biases.in(step), buckets);
    Tensor square = Shapes.reshape(step, ofPairs, longest, longest, settings.heads());
    return Indexing.select(step, Shapes.permute(step, square, 0, 2, 1), 0, sequences.positions());
  }

  /** Half the buckets are for later keys. Of each half, half are exact and half grow in size. */
  private static int bucket(int keyMinusQuery) {
    int exact = BUCKETS / 4;
    int distance = Math.abs(keyMinusQuery);
    float share =
        (float) Math.log(distance / (float) exact) / (float) Math.log(FARTHEST / (float) exact);
    int within =
        distance < exact ? distance : Math.min(exact + (int) (share * exact), 2 * exact - 1);
    return keyMinusQuery > 0 ? 2 * exact + within : within;
  }
}
