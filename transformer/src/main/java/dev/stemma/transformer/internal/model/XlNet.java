package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.Names;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.util.List;
import java.util.Stack;
import java.util.stream.IntStream;

/**
 * The content stream of XLNet (Yang et al., 2019). Attention sees the distance between two pieces
 * instead of their positions, so there is no longest sequence.
 */
final class XlNet implements Network {
  private final Shape shape;
  private final LayerSettings settings;
  private final int farthestDistance;
  private final Embedding words;
  private final List<XlNetLayer> layers;

  XlNet(Config config, Names names) {
    settings = settings(config);
    int width = settings.width();
    int vocabulary = config.size("vocab_size", 32000);
    shape = new Shape(vocabulary, width, settings.layers(), Integer.MAX_VALUE);
    int clamp = config.integer("clamp_len", -1, -1, Integer.MAX_VALUE);
    farthestDistance = clamp > 0 ? clamp : Integer.MAX_VALUE;
    words = new Embedding(names.under("word_embedding"), vocabulary, width, PRETRAINED);
    // Only pre-training uses it. It is carried along so that a saved checkpoint is whole.
    names.bias("mask_emb", PRETRAINED, 1, 1, width);
    layers =
        IntStream.range(0, settings.layers())
            .mapToObj(i -> new XlNetLayer(names.under("layer." + i), settings))
            .toList();
  }

  private static LayerSettings settings(Config config) {
    config.require("attn_type", "bi");
    config.require("bi_data", false);
    int width = config.size("d_model", 1024);
    if (width % 2 != 0) {
      throw config.mistaken("d_model", "even");
    }
    int heads = config.heads("n_head", 16, width);
    if (config.size("d_head", width / heads) != width / heads) {
      throw config.mistaken("d_head", "d_model / n_head, which is " + width / heads);
    }
    float dropout = config.dropout("dropout");
    return new LayerSettings(
        config.layers("n_layer", 24),
        width,
        heads,
        config.size("d_inner", 4096),
        config.activation("ff_activation"),
        config.epsilon(),
        dropout,
        dropout,
        dropout);
  }

  @Override
  public Shape shape() {
    return shape;
  }

  @Override
  public int classificationPosition(int length) {
    return length - 1;
  }

  @Override
  public Layout layout() {
    return new XlNetLayout(settings.heads());
  }

  @Override
  public Parameter wordEmbeddings() {
    return words.weight();
  }

  @Override
  public Stack begin(Step step, Batch batch) {
    Scope scope = step.scope();
    float dropout = settings.dropout();
    var context =
        new XlNetLayer.Context(
            batch.sequences,
            distanceVectors(step, batch.sequences.longest() - 1),
            scope.ofInts(segmentsOf(batch)),
            headColumns(scope));
    Tensor embedded = Elementwise.dropout(step, words.apply(step, batch.ids), dropout);
    return new Stack(
        embedded,
        layers.stream()
            .map(layer -> layer.on(step, context, layer.equals(layers.getLast())))
            .toList());
  }

  /** [2 * reach + 1, width], for query minus key from reach down to -reach, after dropout. */
  private Tensor distanceVectors(Step step, int reach) {
    // From the nearest outwards, so that a distance has its mask whatever the batch's reach.
    Step shared = step.withPlaces(0).over(Offsets.of(step.scope(), 2 * reach + 1));
    Tensor outwards =
        Elementwise.dropout(shared, sinusoids(step.scope(), reach), settings.dropout());
    return Rows.gather(
        step,
        outwards,
        IntStream.rangeClosed(-reach, reach).map(d -> d > 0 ? 2 * d - 1 : -2 * d).toArray());
  }

  /** Sines, then cosines, of query minus key: 0, -1, 1, -2, 2 and so on. */
  private Tensor sinusoids(Scope scope, int reach) {
    int width = settings.width();
    float[] frequencies = new float[width / 2];
    for (int k = 0; k < frequencies.length; k++) {
      // Rounded to 32 bits where PyTorch rounds, since a long distance multiplies the difference.
      frequencies[k] = 1 / (float) Math.pow(10_000, 2f * k / width);
    }
    float[] elements = new float[Math.multiplyExact(2 * reach + 1, width)];
    for (int row = 0; row <= 2 * reach; row++) {
      int distance = Math.min((row + 1) / 2, farthestDistance) * (row % 2 == 0 ? 1 : -1);
      for (int k = 0; k < frequencies.length; k++) {
        float angle = distance * frequencies[k];
        elements[row * width + k] = (float) Math.sin(angle);
        elements[row * width + width / 2 + k] = (float) Math.cos(angle);
      }
    }
    return scope.of(elements, 2 * reach + 1, width);
  }

  /** The tokenizer puts the classification piece in a segment of its own. */
  private int[] segmentsOf(Batch batch) {
    if (batch.segments != null) {
      return batch.segments;
    }
    int[] segments = new int[batch.ids.length];
    for (int s = 1; s <= batch.sequences.count(); s++) {
      segments[batch.sequences.start(s) - 1] = 1;
    }
    return segments;
  }

  private Tensor headColumns(Scope scope) {
    int width = settings.width();
    int headSize = width / settings.heads();
    float[] elements = new float[Math.multiplyExact(settings.heads(), width)];
    for (int column = 0; column < width; column++) {
      elements[column / headSize * width + column] = 1;
    }
    return scope.of(elements, settings.heads(), width);
  }
}
