package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.EncoderInput;
import dev.stemma.transformer.ModelConfig;
import dev.stemma.transformer.Network;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The content stream of XLNet (Yang et al., 2019). Attention sees the distance between two pieces
 * instead of their positions, so there is no longest sequence.
 */
final class XlNet extends Network {
  private final Dimensions dimensions;
  private final LayerSettings settings;
  private final int farthestDistance;
  private final Embedding words;
  private final List<XlNetLayer> layers;

  XlNet(ModelConfig config) {
    settings = settings(config);
    int width = settings.width();
    int vocabulary = config.size("vocab_size", 32000);
    dimensions = new Dimensions(vocabulary, width, settings.layers(), Integer.MAX_VALUE);
    int clamp = config.integer("clamp_len", -1, -1, Integer.MAX_VALUE);
    farthestDistance = clamp > 0 ? clamp : Integer.MAX_VALUE;
    words = add("word_embedding", new Embedding(vocabulary, width, settings.initializer()));
    // Only pre-training uses it. It is carried along so that a saved checkpoint is whole.
    bias("mask_emb", settings.initializer(), 1, 1, width);
    layers = addList("layer", settings.layers(), _ -> new XlNetLayer(settings));
  }

  private static LayerSettings settings(ModelConfig config) {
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
    float dropout = config.dropout("dropout", 0.1f);
    return new LayerSettings(
        config.layers("n_layer", 24),
        width,
        heads,
        config.size("d_inner", 4096),
        config.activation("ff_activation", "gelu"),
        config.fraction("layer_norm_eps", 1e-12f),
        dropout,
        dropout,
        dropout,
        config.initializer());
  }

  @Override
  public Dimensions dimensions() {
    return dimensions;
  }

  @Override
  public int classificationPosition(int length) {
    return length - 1;
  }

  @Override
  public NamedTensors fromCheckpoint(NamedTensors published) {
    return XlNetLayout.declared(published, settings.heads());
  }

  @Override
  public Map<String, Tensor> toCheckpoint(Scope scope, Map<String, Tensor> values) {
    return XlNetLayout.published(scope, values, settings.heads());
  }

  @Override
  public Parameter wordEmbeddings() {
    return words.weight();
  }

  @Override
  public Var embed(EncoderInput input) {
    return words.forward(input.step(), input.ids()).dropout(settings.dropout());
  }

  /** The top layer's output is dropped out too. */
  @Override
  public List<Block> blocks(EncoderInput input) {
    Step step = input.step();
    var context =
        new XlNetLayer.Context(
            input.sequences(),
            distanceVectors(step, input.sequences().longest() - 1),
            step.scope().ofInts(segmentsOf(input)),
            Var.of(step, headColumns(step.scope())));
    List<Block> blocks = new ArrayList<>();
    for (XlNetLayer layer : layers) {
      float dropout = layer.equals(layers.getLast()) ? settings.dropout() : 0;
      blocks.add(
          new BoundLayer(
              (x, wanted) -> layer.forward(x, context, wanted).dropout(dropout),
              (x, head) -> layer.attentionWeights(x, context, head)));
    }
    return blocks;
  }

  /** [2 * reach + 1, width], for query minus key from reach down to -reach, after dropout. */
  private Var distanceVectors(Step step, int reach) {
    // From the nearest outwards, so that a distance has its mask whatever the batch's reach.
    Step shared = step.withPlaces(0).over(Offsets.of(step.scope(), 2 * reach + 1));
    Var outwards = Var.of(shared, sinusoids(step.scope(), reach)).dropout(settings.dropout());
    return outwards.rows(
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
  private static int[] segmentsOf(EncoderInput input) {
    int[] segments = input.segments().clone();
    for (int s = 1; s <= input.sequences().count() && !input.hasSegments(); s++) {
      segments[input.sequences().start(s) - 1] = 1;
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
