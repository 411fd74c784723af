package dev.stemma.train.internal.segment;

import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.OptimizerSettings;
import dev.stemma.nn.ParameterGroup;
import dev.stemma.nn.Schedule;
import dev.stemma.parser.internal.segment.Boundary;
import dev.stemma.parser.internal.segment.BoundaryModel;
import dev.stemma.parser.internal.segment.Passage;
import dev.stemma.parser.internal.segment.PieceStates;
import dev.stemma.parser.internal.segment.Rescorer;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.segment.SegmenterNetwork;
import dev.stemma.parser.internal.segment.SegmenterSettings;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.train.Batches;
import dev.stemma.train.Loss;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.transformer.Encoder;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A segmenter with its batches and its loss. Each step learns from about a thousand characters. */
public final class SegmenterLearner
    implements Loss<SegmenterLearner.Batch, SegmenterLearner.Batch>, AutoCloseable {
  private static final double RATE = 4e-3;

  /** For a segmenter that already makes few mistakes on the data, and must not forget. */
  private static final double ADAPTING_RATE = 3e-4;

  private static final double FEW_MISTAKES = 0.04;

  private static final int EPOCHS = 8;
  private static final int FEWEST_STEPS = 1_200;
  private static final int MOST_STEPS = 10_000;
  private static final int MOST_FEATURES = 50_000;
  private static final int MOST_FEATURES_OF_SEVERAL_LANGUAGES = 120_000;

  /** With few features of its own, a rescorer has to learn from the encoder. */
  private static final int RESCORER_FEATURES = 6_000;

  private static final int RESCORER_LAYERS = 4;

  /**
   * A feature seen n times is hidden with probability RARITY / (RARITY + n), as new ones will be.
   */
  private static final double RARITY = 1;

  private final long seed;
  private final ExampleBatches batches;
  private final SegmenterData data;
  private final BoundaryModel model;
  private final Set<Integer> established;
  private final long steps;
  private final Segmenter segmenter;
  private final double rate;

  /** The text of one step, which is never split. The step's number chooses the hidden features. */
  public record Batch(long number, List<SegmenterExample> examples) {}

  /**
   * Sets up a run.
   *
   * @param length the steps, given those of an epoch and those that the data would call for
   * @param earlier a segmenter to go on from, whose features and expansions stay
   */
  public SegmenterLearner(
      Device device,
      GoldCorpus corpus,
      long seed,
      LongBinaryOperator length,
      @Nullable Segmenter earlier) {
    this(new SegmenterData(corpus, earlier), device, seed, length, earlier);
  }

  private SegmenterLearner(
      SegmenterData data,
      Device device,
      long seed,
      LongBinaryOperator length,
      @Nullable Segmenter earlier) {
    boolean adapting = earlier != null && data.shareOfMistakes(earlier) < FEW_MISTAKES;
    int features = data.languages == null ? MOST_FEATURES : MOST_FEATURES_OF_SEVERAL_LANGUAGES;
    Segmenter made = new Segmenter(device, data.settings(earlier, adapting, features));
    this(
        data,
        seed,
        length,
        made.with(data.languages),
        made.model(),
        earlier == null ? null : earlier.model(),
        adapting);
  }

  private SegmenterLearner(
      SegmenterData data,
      long seed,
      LongBinaryOperator length,
      Segmenter segmenter,
      BoundaryModel model,
      @Nullable BoundaryModel earlier,
      boolean adapting) {
    this.data = data;
    this.seed = seed;
    this.segmenter = segmenter;
    this.model = model;
    this.batches = new ExampleBatches(data, segmenter.settings(), model.pieces() != null, seed);
    this.established = earlier != null && adapting ? Set.copyOf(earlier.features()) : Set.of();
    long epoch = batches.stepsPerEpoch();
    long usual =
        Math.clamp(EPOCHS * epoch, adapting ? 1 : Math.min(FEWEST_STEPS, 100 * epoch), MOST_STEPS);
    this.steps = length.applyAsLong(epoch, usual);
    this.rate = adapting ? Math.clamp(RATE * epoch / 1_000, ADAPTING_RATE, RATE) : RATE;
    model.parameters().initialize(seed);
    if (earlier != null) {
      Map<String, Tensor> values = model.parameters().valuesByName();
      earlier
          .parameters()
          .valuesByName()
          .forEach(
              (name, old) ->
                  Objects.requireNonNull(values.get(name))
                      .region(0, old.shape())
                      .set(old.toArray()));
    }
  }

  /**
   * Sets up a run that gives a finished segmenter a rescorer. The segmenter stays the caller's.
   *
   * @param earlier a rescorer to go on from, whose encoder was this one's starting point
   */
  public static SegmenterLearner ofRescorer(
      Segmenter segmenter,
      Encoder encoder,
      GoldCorpus corpus,
      long seed,
      LongBinaryOperator length,
      @Nullable Rescorer earlier) {
    SegmenterData data = new SegmenterData(corpus, segmenter);
    BoundaryModel old = earlier == null ? null : earlier.model();
    BoundaryModel model =
        new BoundaryModel(
            segmenter.model().device(),
            data.features(old == null ? List.of() : old.features(), RESCORER_FEATURES),
            segmenter.settings().expansions().size(),
            new PieceStates(encoder, Math.min(RESCORER_LAYERS, encoder.layerCount())));
    return new SegmenterLearner(
        data, seed, length, segmenter.rescoredBy(new Rescorer(model)), model, old, old != null);
  }

  public long steps() {
    return steps;
  }

  public Segmenter segmenter() {
    return segmenter;
  }

  public OptimizerSettings optimizerSettings() {
    return new OptimizerSettings(
        List.of(ParameterGroup.of(model.parameters(), rate)),
        Schedule.warmUpThenDecay(steps, 0.05),
        0.01,
        1);
  }

  /** One endless epoch, which can be gone through once. */
  public Batches<Batch> batches() {
    return (_, taker) -> {
      boolean wanted = true;
      for (long number = 0; wanted; number++) {
        List<SegmenterExample> text = batches.next();
        wanted = taker.test(text.isEmpty() ? List.of() : List.of(new Batch(number, text)));
      }
    };
  }

  @Override
  public Batch prepare(Batch batch) {
    return batch;
  }

  @Override
  public int terms(Batch batch) {
    return batch.examples.stream().mapToInt(example -> example.endings().size()).sum();
  }

  @Override
  public Tensor sum(Step step, List<Batch> one) {
    List<SegmenterExample> batch = one.getFirst().examples;
    RandomGenerator random =
        new SplittableRandom(new SplittableRandom(seed).nextLong() - one.getFirst().number);
    IntUnaryOperator rowOf =
        feature ->
            !established.contains(feature)
                    && random.nextDouble() * (RARITY + data.features.count(feature)) < RARITY
                ? SegmenterNetwork.UNKNOWN
                : model.rowOf(feature);
    List<Passage> passages = batch.stream().map(SegmenterExample::passage).toList();
    return loss(model.network().states(step, passages, rowOf), batch).tensor();
  }

  @Override
  public void close() {
    model.close();
  }

  private Var loss(Var states, List<SegmenterExample> batch) {
    int[] boundaries =
        batch.stream()
            .flatMap(example -> example.boundaries().stream())
            .mapToInt(Boundary::output)
            .toArray();
    IntArrayList lastUnits = new IntArrayList();
    List<GoldToken> tokens = new ArrayList<>();
    int first = 0;
    for (SegmenterExample example : batch) {
      for (SegmenterExample.Ending ending : example.endings()) {

        lastUnits.add(first + ending.unit());
        tokens.add(ending.token());
      }
      first += example.passage().units();
    }
    SegmenterNetwork network = model.network();
    return network
        .boundaries(states)
        .crossEntropySum(boundaries)
        .add(expansionLoss(network.expansions(states, lastUnits.toIntArray()), tokens));
  }

  /** The softmax is over the expansions that fit the token. */
  private Var expansionLoss(Var scores, List<GoldToken> tokens) {
    SegmenterSettings settings = segmenter.settings();
    int choices = settings.expansions().size();
    float[] mask = new float[tokens.size() * choices];
    int[] targets = new int[tokens.size()];
    for (int t = 0; t < tokens.size(); t++) {
      IntPredicate fits = settings.fitting(tokens.get(t).form());
      for (int e = 0; e < choices; e++) {
        mask[t * choices + e] = fits.test(e) ? 0 : Backend.MASKED;
      }
      int gold = settings.expansions().indexOf(data.expansions.of(tokens.get(t)));
      targets[t] = gold >= 0 && fits.test(gold) ? gold : Losses.SKIP;
    }
    return scores.add(Var.of(scores.step(), mask, scores.shape())).crossEntropySum(targets);
  }
}
