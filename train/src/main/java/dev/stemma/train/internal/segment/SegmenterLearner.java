package dev.stemma.train.internal.segment;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.nn.AdamW;
import dev.stemma.nn.Schedule;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.WhiteSpace;
import dev.stemma.parser.internal.segment.Features;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.segment.SegmenterNetwork;
import dev.stemma.parser.internal.segment.SegmenterSettings;
import dev.stemma.parser.internal.tags.Edit;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.train.internal.data.Paragraphs;
import dev.stemma.train.internal.data.Survey;
import dev.stemma.train.internal.data.Tally;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A segmenter and its optimiser. Each step learns from about a thousand characters. */
public final class SegmenterLearner implements AutoCloseable {
  private static final double RATE = 4e-3;
  private static final int EPOCHS = 8;
  private static final int FEWEST_STEPS = 1_200;
  private static final int MOST_STEPS = 10_000;
  private static final int MOST_FEATURES = 50_000;

  /**
   * A feature seen n times is hidden with probability RARITY / (RARITY + n), as new ones will be.
   */
  private static final double RARITY = 1;

  private final Device device;
  private final long seed;
  private final Lessons lessons;
  private final Expansions expansions;
  private final Tally<Integer> features = new Tally<>();
  private final long steps;
  private final Segmenter segmenter;
  private final AdamW optimizer;
  private int lastWords;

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
    List<List<Sentence>> treebanks =
        corpus.sampled().stream()
            .filter(t -> t.stream().anyMatch(s -> Survey.teaches(s, Task.SEGMENT)))
            .toList();
    List<Sentence> sentences = treebanks.stream().distinct().flatMap(List::stream).toList();
    this.device = device;
    this.seed = seed;
    this.lessons = new Lessons(treebanks, seed);
    this.expansions = new Expansions(sentences);
    Paragraphs.of(sentences)
        .forEach(
            paragraph -> Features.of(Lesson.of(paragraph).passage()).all().forEach(features::add));
    long epoch = lessons.stepsPerEpoch();
    this.steps =
        length.applyAsLong(
            epoch, Math.clamp(EPOCHS * epoch, Math.min(FEWEST_STEPS, 100 * epoch), MOST_STEPS));
    this.segmenter = new Segmenter(device, settings(sentences, earlier));
    segmenter.parameters().initialize(seed);
    if (earlier != null) {
      Map<String, Tensor> values = segmenter.parameters().valuesByName();
      earlier
          .parameters()
          .valuesByName()
          .forEach(
              (name, old) ->
                  Objects.requireNonNull(values.get(name)).view(0, old.shape()).set(old.toArray()));
    }
    this.optimizer =
        AdamW.builder()
            .train(segmenter.parameters(), RATE)
            .schedule(Schedule.warmUpThenDecay(steps, 0.05))
            .clipNorm(1)
            .lazyEmbeddings(true)
            .build(device);
  }

  public long steps() {
    return steps;
  }

  public Segmenter segmenter() {
    return segmenter;
  }

  /** How many tokens the last step learned from. */
  public int lastWords() {
    return lastWords;
  }

  /** Takes a step, counted from 0, and returns its loss for each token. */
  public float learn(long number) {
    List<Lesson> batch = lessons.next();
    lastWords = batch.stream().mapToInt(lesson -> lesson.endings().size()).sum();
    if (batch.isEmpty()) {
      return 0;
    }
    RandomGenerator random = new SplittableRandom(new SplittableRandom(seed).nextLong() - number);
    IntUnaryOperator rowOf =
        feature ->
            random.nextDouble() * (RARITY + features.count(feature)) < RARITY
                ? SegmenterNetwork.UNKNOWN
                : segmenter.rowOf(feature);
    try (Step step = Step.training(device, seed, number)) {
      Tensor states =
          segmenter.network().states(step, batch.stream().map(Lesson::passage).toList(), rowOf);
      Tensor loss = loss(step, states, batch);
      step.backward(loss);
      return Float.isFinite(optimizer.update()) ? loss.item() : Float.NaN;
    }
  }

  @Override
  public void close() {
    optimizer.close();
    segmenter.close();
  }

  private Tensor loss(Step step, Tensor states, List<Lesson> batch) {
    int[] boundaries = new int[states.rows()];
    IntArrayList lastUnits = new IntArrayList();
    List<SurfaceToken> tokens = new ArrayList<>();
    int first = 0;
    for (Lesson lesson : batch) {
      for (Lesson.Ending ending : lesson.endings()) {
        boundaries[first + ending.unit()] = ending.boundary().output();
        lastUnits.add(first + ending.unit());
        tokens.add(ending.token());
      }
      first += lesson.passage().units();
    }
    SegmenterNetwork network = segmenter.network();
    Tensor sum =
        Elementwise.add(
            step,
            Losses.crossEntropy(step, network.boundaries(step, states), boundaries),
            expansionLoss(step, network.expansions(step, states, lastUnits.toIntArray()), tokens));
    return Elementwise.scale(step, sum, 1f / tokens.size());
  }

  /** The softmax is over the expansions that fit the token. */
  private Tensor expansionLoss(Step step, Tensor scores, List<SurfaceToken> tokens) {
    SegmenterSettings settings = segmenter.settings();
    int choices = settings.expansions().size();
    float[] mask = new float[tokens.size() * choices];
    int[] targets = new int[tokens.size()];
    for (int t = 0; t < tokens.size(); t++) {
      String form = tokens.get(t).form();
      for (int e = 0; e < choices; e++) {
        mask[t * choices + e] = settings.fits(e, form) ? 0 : Backend.MASKED;
      }
      int gold = settings.expansions().indexOf(expansions.of(tokens.get(t)));
      targets[t] = gold >= 0 && settings.fits(gold, form) ? gold : Losses.SKIP;
    }
    return Losses.crossEntropy(
        step, Elementwise.add(step, scores, step.scope().of(mask, scores.shape())), targets);
  }

  private SegmenterSettings settings(List<Sentence> sentences, @Nullable Segmenter earlier) {
    SegmenterSettings old =
        earlier == null
            ? new SegmenterSettings(List.of(), List.of(Edit.NONE), false)
            : earlier.settings();
    return new SegmenterSettings(
        Stream.concat(old.features().stream(), features.commonest(MOST_FEATURES).stream())
            .distinct()
            .toList(),
        Stream.concat(old.expansions().stream(), expansions.edits().stream()).distinct().toList(),
        sentences.stream()
            .flatMap(s -> SurfaceToken.of(s).stream())
            .anyMatch(t -> WhiteSpace.find(t.form(), 0) < t.form().length()));
  }
}
