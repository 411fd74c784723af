package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Attention;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.View;
import dev.stemma.transformer.EncoderInput;
import dev.stemma.transformer.ModelConfig;
import dev.stemma.transformer.internal.model.BertEmbeddings.Tables;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * MPNet (Song et al., 2020): RoBERTa's layers, whose attention scores all get the same learned bias
 * for the distance from query to key.
 */
final class MpNet extends Bert {
  private static final int BUCKETS = 32;
  private static final int FARTHEST = 128;

  private final Parameter biases;

  MpNet(ModelConfig config) {
    config.require("relative_attention_num_buckets", BUCKETS);
    LayerSettings settings = LayerSettings.ofBert(config, 768);
    int words = config.size("vocab_size", 30527);
    int positions = config.integer("max_position_embeddings", 512, 3, 1 << 24);
    super(BertNaming.MPNET, settings, new Tables(words, positions, 0, settings.width(), 1));
    String name = "encoder.relative_attention_bias.weight";
    biases = weight(name, settings.initializer(), BUCKETS, settings.heads());
  }

  @Override
  Attention attention(EncoderInput input) {
    int longest = input.sequences().longest();
    int[] byDistance = IntStream.range(1 - longest, longest).map(MpNet::bucket).toArray();
    Var table = Var.of(input.step(), biases.in(input.step())).rows(byDistance);
    int[] positions = input.sequences().positions();
    return super.attention(input)
        .withBias(
            input.step().isTraining()
                ? withGradient(table, positions, longest)
                : windows(table, positions, longest));
  }

  /** From [distances, heads] to [all pieces, heads, longest]. */
  private Tensor withGradient(Var table, int[] positions, int longest) {
    int[] distances = new int[longest * longest];
    Arrays.setAll(distances, pair -> longest - 1 + pair % longest - pair / longest);
    Var square = table.rows(distances).reshape(longest, longest, settings.heads()).permute(0, 2, 1);
    return square.indexSelect(0, positions).tensor();
  }

  /** Likewise, in one copy: each query's row is a window on its head's distances. */
  private Tensor windows(Var table, int[] positions, int longest) {
    Scope scope = table.step().scope();
    int heads = settings.heads();
    int[] shape = {positions.length, heads, longest};
    Tensor starts = scope.ofInts(IntStream.of(positions).map(p -> longest - 1 - p).toArray());
    int[] all = {longest, heads, longest};
    View windows =
        new View(table.permute(1, 0).tensor(), 0, all, new long[] {1, 2L * longest - 1, 1});
    Tensor bias = scope.empty(shape);
    Backend.of(scope.device())
        .gather(windows, 0, new View(starts, 0, shape, new long[] {1, 0, 0}), View.of(bias));
    return bias;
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
