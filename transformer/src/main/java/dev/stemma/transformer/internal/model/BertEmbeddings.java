package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Layer;
import dev.stemma.nn.LayerNorm;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.Offsets;
import dev.stemma.transformer.EncoderInput;
import dev.stemma.transformer.ModelConfig;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The normalised sum of each piece's word, position and segment vectors. */
final class BertEmbeddings extends Layer {
  private static final int NO_PADDING = -1;

  /**
   * The tables' sizes.
   *
   * @param segments 0 if there is no such table
   * @param padding the id after which positions start, or -1 if they start at 0
   */
  record Tables(int words, int positions, int segments, int width, int padding) {
    static Tables of(ModelConfig config, int segments, int width) {
      return new Tables(
          config.size("vocab_size", 30522),
          config.size("max_position_embeddings", 512),
          segments,
          width,
          NO_PADDING);
    }

    /** RoBERTa counts positions from its padding id + 1, which a padding piece does not advance. */
    static Tables afterPadding(ModelConfig config, int segments, int width) {
      int positions = config.size("max_position_embeddings", 512);
      int padding = config.integer("pad_token_id", 1, 0, Math.max(0, positions - 2));
      return new Tables(config.size("vocab_size", 50265), positions, segments, width, padding);
    }

    int maxPieces() {
      return positions - (padding + 1);
    }
  }

  final Embedding words;
  // Plain weights, not Embeddings: they are small, so lazy updates would save nothing.
  private final Parameter positions;
  private final @Nullable Parameter segments;
  private final LayerNorm norm;
  private final int padding;

  BertEmbeddings(Tables tables, LayerSettings settings) {
    int width = tables.width();
    Initializer initializer = settings.initializer();
    words = add("word_embeddings", new Embedding(tables.words(), width, initializer));
    positions = weight("position_embeddings.weight", initializer, tables.positions(), width);
    segments =
        tables.segments() == 0
            ? null
            : weight("token_type_embeddings.weight", initializer, tables.segments(), width);
    norm = add("LayerNorm", new LayerNorm(width, settings.epsilon()));
    padding = tables.padding();
  }

  /** [all pieces, width]. */
  Var forward(EncoderInput input) {
    Step step = input.step();
    int[] inUse = IntStream.rangeClosed(0, padding + input.sequences().longest()).toArray();
    Var places = Var.of(step, positions.in(step)).rows(inUse);
    if (segments != null && !input.hasSegments()) {
      // A single sentence is all segment 0, so that vector is added once to each position in use.
      places = places.add(segments.in(places).rows(0));
    }
    places = places.rows(positionsOf(input.ids(), input.sequences()));
    if (segments != null && input.hasSegments()) {
      places = places.add(segments.in(places).rows(input.segments()));
    }
    return norm.forward(places.add(words.forward(step, input.ids())));
  }

  private int[] positionsOf(int[] ids, Offsets sequences) {
    int[] result = new int[ids.length];
    for (int s = 0; s < sequences.count(); s++) {
      int next = padding + 1;
      for (int i = sequences.start(s); i < sequences.start(s + 1); i++) {
        result[i] = ids[i] == padding ? padding : next++;
      }
    }
    return result;
  }
}
