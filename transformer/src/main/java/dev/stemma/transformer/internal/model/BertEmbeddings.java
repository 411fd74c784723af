package dev.stemma.transformer.internal.model;

import static dev.stemma.transformer.internal.model.Network.PRETRAINED;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.LayerNorm;
import dev.stemma.nn.Names;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.Tensor;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The normalised sum of each piece's word, position and segment vectors. */
final class BertEmbeddings {
  private static final int NO_PADDING = -1;

  /**
   * The tables' sizes.
   *
   * @param segments 0 if there is no such table
   * @param padding the id after which positions start, or -1 if they start at 0
   */
  record Tables(int words, int positions, int segments, int width, int padding) {
    static Tables of(Config config, int segments, int width) {
      return new Tables(
          config.size("vocab_size", 30522),
          config.size("max_position_embeddings", 512),
          segments,
          width,
          NO_PADDING);
    }

    /** RoBERTa counts positions from its padding id + 1, which a padding piece does not advance. */
    static Tables afterPadding(Config config, int segments, int width) {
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

  BertEmbeddings(Names names, Tables tables, float epsilon) {
    int width = tables.width();
    words = new Embedding(names.under("word_embeddings"), tables.words(), width, PRETRAINED);
    positions = names.weight("position_embeddings.weight", PRETRAINED, tables.positions(), width);
    segments =
        tables.segments() == 0
            ? null
            : names.weight("token_type_embeddings.weight", PRETRAINED, tables.segments(), width);
    norm = new LayerNorm(names.under("LayerNorm"), width, epsilon);
    padding = tables.padding();
  }

  /** [all pieces, width]. */
  Tensor apply(Step step, Batch batch) {
    int[] inUse = IntStream.rangeClosed(0, padding + batch.sequences.longest()).toArray();
    Tensor places = Rows.gather(step, positions.in(step), inUse);
    if (segments != null && batch.segments == null) {
      // A single sentence is all segment 0, so that vector is added once to each position in use.
      places = Elementwise.add(step, places, Rows.gather(step, segments.in(step), 0));
    }
    places = Rows.gather(step, places, positionsOf(batch));
    if (segments != null && batch.segments != null) {
      places = Elementwise.add(step, places, Rows.gather(step, segments.in(step), batch.segments));
    }
    return norm.apply(step, words.apply(step, batch.ids), 0, places);
  }

  private int[] positionsOf(Batch batch) {
    int[] result = new int[batch.ids.length];
    for (int s = 0; s < batch.sequences.count(); s++) {
      int next = padding + 1;
      for (int i = batch.sequences.start(s); i < batch.sequences.start(s + 1); i++) {
        result[i] = batch.ids[i] == padding ? padding : next++;
      }
    }
    return result;
  }
}
