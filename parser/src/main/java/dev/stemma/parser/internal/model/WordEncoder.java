package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Indexing;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Layer;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Partition;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderPass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs the encoder on a batch, and turns what it says of pieces into {@link Words}. */
final class WordEncoder extends Layer {
  private static final int HINT_HEAD = 0;

  private final Encoder encoder;
  private final @Nullable LayerMix mix;
  private final boolean withAttention;

  WordEncoder(Encoder encoder, ModelSettings settings) {
    this.encoder = encoder;
    this.mix =
        settings.pooling() == Pooling.MIX ? add("mix", new LayerMix(encoder.layerCount())) : null;
    this.withAttention = settings.decoder() == Decoder.ATTENTIVE;
  }

  /** In inference the encoder takes at most so many pieces at once, however long a sentence is. */
  Words encode(Step step, List<Example> batch, int mostPieces) {
    Offsets sentences =
        Offsets.of(step.scope(), batch.stream().mapToInt(Example::positions).toArray());
    List<Window> windows = batch.stream().flatMap(example -> example.windows().stream()).toList();
    List<List<Window>> runs = Partition.of(windows, window -> window.ids().length, mostPieces);
    int hidden = encoder.hiddenSize();
    Var features =
        step.isTraining() || runs.size() == 1
            ? features(
                step, step.withPlaces(windowPlaces(step, batch)), sentences, windows, windows)
            : Var.full(step, 0, 1, 1)
                .through(
                    runs,
                    (run, soFar) -> {
                      try (Step inner =
                          Step.inference(step.scope().device()).withArithmetic(step.arithmetic())) {
                        return features(step, inner, sentences, windows, run).add(soFar);
                      }
                    });
    if (!withAttention) {
      return new Words(features, sentences, null);
    }
    return new Words(
        features.narrow(1, 0, hidden), sentences, features.narrow(1, hidden, sentences.longest()));
  }

  /**
   * Each word's vector, and then its attention if that is wanted; zeros for the words of other
   * runs.
   *
   * @param inner owns the encoder's tensors, while the result is the step's
   */
  private Var features(
      Step step, Step inner, Offsets sentences, List<Window> all, List<Window> run) {
    int[][] groups = groups(all, run);
    EncoderPass pass = encoder.begin(inner, run.stream().map(Window::ids).toArray(int[][]::new));
    int layers = encoder.layerCount();
    int firstRead = layers + 1 - (mix == null ? 1 : mix.layers());
    List<Var> states = new ArrayList<>();
    Var attention = null;
    for (int depth = 0; depth <= layers; depth++) {
      if (withAttention && depth == layers / 2) {
        pass.advanceTo(depth);
        attention = betweenWords(step, pass, groups, sentences);
      }
      if (depth >= firstRead) {
        states.add(Var.of(step, pass.advanceTo(depth)).poolRows(groups));
      }
    }
    Var vectors = mix == null ? states.getFirst() : mix.forward(states);
    return attention == null ? vectors : Var.cat(1, vectors, attention);
  }

  /** A window's dropout follows its sentence's place in the whole batch, and its own in that. */
  private static int[] windowPlaces(Step step, List<Example> batch) {
    return IntStream.range(0, batch.size())
        .flatMap(
            s ->
                IntStream.range(0, batch.get(s).windows().size())
                    .map(w -> step.place(s) + (w << 20)))
        .toArray();
  }

  /** [words, the longest sentence]: the attention between first pieces that share a window. */
  private static Var betweenWords(Step step, EncoderPass pass, int[][] groups, Offsets sentences) {
    Tensor weights = pass.attentionWeights(HINT_HEAD);
    int[] positions = pass.sequences().positions();
    int[] offsets = new int[Math.multiplyExact(sentences.total(), sentences.longest())];
    Arrays.fill(offsets, Indexing.NOTHING);
    for (int s = 0; s < sentences.count(); s++) {
      for (int word = sentences.start(s); word < sentences.start(s + 1); word++) {
        for (int other = 0; other < sentences.length(s) && groups[word].length > 0; other++) {
          int query = groups[word][0];
          int[] keys = groups[sentences.start(s) + other];
          if (keys.length > 0 && keys[0] - positions[keys[0]] == query - positions[query]) {
            offsets[word * sentences.longest() + other] =
                query * weights.columns() + positions[keys[0]];
          }
        }
      }
    }
    return Var.of(
        step, Indexing.take(step, weights, offsets, sentences.total(), sentences.longest()));
  }

  /** For each word, its rows among the pieces of a run: none if another run has the word. */
  private static int[][] groups(List<Window> all, List<Window> run) {
    List<int[]> groups = new ArrayList<>();
    int firstOfRun = all.indexOf(run.getFirst());
    int rows = 0;
    for (int w = 0; w < all.size(); w++) {
      Window window = all.get(w);
      boolean inRun = w >= firstOfRun && w < firstOfRun + run.size();
      int firstRow = rows;
      for (int[] positions : window.owned()) {
        groups.add(new int[inRun ? positions.length : 0]);
        Arrays.setAll(groups.getLast(), piece -> firstRow + positions[piece]);
      }
      rows += inRun ? window.ids().length : 0;
    }
    return groups.toArray(int[][]::new);
  }
}
