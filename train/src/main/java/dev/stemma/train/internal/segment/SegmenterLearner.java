package dev.stemma.train.internal.segment;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.nn.OptimizerSettings;
import dev.stemma.nn.ParameterGroup;
import dev.stemma.nn.Schedule;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.WhiteSpace;
import dev.stemma.parser.internal.segment.Boundary;
import dev.stemma.parser.internal.segment.Expansion;
import dev.stemma.parser.internal.segment.Features;
import dev.stemma.parser.internal.segment.Passage;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.segment.SegmenterNetwork;
import dev.stemma.parser.internal.segment.SegmenterSettings;
import dev.stemma.parser.internal.segment.Token;
import dev.stemma.parser.internal.tags.Edit;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.train.Batches;
import dev.stemma.train.Loss;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.data.Counter;
import dev.stemma.train.internal.data.GoldCorpus;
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
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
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
  private static final int SENTENCES_SURVEYED = 50;
  private static final int PARAGRAPHS_TRIED = 40;

  /**
   * A feature seen n times is hidden with probability RARITY / (RARITY + n), as new ones will be.
   */
  private static final double RARITY = 1;

  private final long seed;
  private final ExampleBatches batches;
  private final Expansions expansions;
  private final Counter<Integer> features = new Counter<>();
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
    List<List<Sentence>> treebanks =
        corpus.sampled().stream()
            .filter(t -> t.stream().anyMatch(s -> CorpusStats.teaches(s, Task.SEGMENT)))
            .toList();
    List<Sentence> sentences = treebanks.stream().distinct().flatMap(List::stream).toList();
    this.seed = seed;
    List<RunningText> texts = treebanks.stream().map(RunningText::of).toList();
    List<SegmenterExample> paragraphs =
        texts.stream()
            .distinct()
            .flatMap(text -> text.paragraphs().stream())
            .flatMap(
                paragraph -> paragraph.stream().gather(Gatherers.windowFixed(SENTENCES_SURVEYED)))
            .map(some -> SegmenterExample.of(RunningText.tokens(some)))
            .filter(example -> !example.endings().isEmpty())
            .toList();
    List<GoldToken> tokens =
        texts.stream().distinct().flatMap(text -> text.tokens().stream()).toList();
    Set<String> forms =
        corpus.dictionary().stream().map(Lexicon.Entry::form).collect(Collectors.toSet());
    this.expansions = new Expansions(tokens, forms, functionWords(sentences));
    this.batches = new ExampleBatches(texts, expansions, seed);
    paragraphs.forEach(paragraph -> Features.of(paragraph.passage()).all().forEach(features::add));

    boolean adapting = earlier != null && shareOfMistakes(earlier, paragraphs) < FEW_MISTAKES;
    this.established =
        earlier != null && adapting ? Set.copyOf(earlier.settings().features()) : Set.of();
    long epoch = batches.stepsPerEpoch();
    long usual =
        Math.clamp(EPOCHS * epoch, adapting ? 1 : Math.min(FEWEST_STEPS, 100 * epoch), MOST_STEPS);
    this.steps = length.applyAsLong(epoch, usual);
    this.segmenter = new Segmenter(device, settings(tokens, paragraphs, forms, earlier));
    segmenter.parameters().initialize(seed);
    if (earlier != null) {
      Map<String, Tensor> values = segmenter.parameters().valuesByName();
      earlier
          .parameters()
          .valuesByName()
          .forEach(
              (name, old) ->
                  Objects.requireNonNull(values.get(name))
                      .region(0, old.shape())
                      .set(old.toArray()));
    }
    this.rate = adapting ? Math.clamp(RATE * epoch / 1_000, ADAPTING_RATE, RATE) : RATE;
  }

  public long steps() {
    return steps;
  }

  public Segmenter segmenter() {
    return segmenter;
  }

  public OptimizerSettings optimizerSettings() {
    return new OptimizerSettings(
        List.of(ParameterGroup.of(segmenter.parameters(), rate)),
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
                    && random.nextDouble() * (RARITY + features.count(feature)) < RARITY
                ? SegmenterNetwork.UNKNOWN
                : segmenter.rowOf(feature);
    List<Passage> passages = batch.stream().map(SegmenterExample::passage).toList();
    return loss(step, segmenter.network().states(step, passages, rowOf), batch);
  }

  @Override
  public void close() {
    segmenter.close();
  }

  private Tensor loss(Step step, Tensor states, List<SegmenterExample> batch) {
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
    SegmenterNetwork network = segmenter.network();
    return Elementwise.add(
        step,
        Losses.crossEntropy(step, network.boundaries(step, states), boundaries),
        expansionLoss(step, network.expansions(step, states, lastUnits.toIntArray()), tokens));
  }

  /** The softmax is over the expansions that fit the token. */
  private Tensor expansionLoss(Step step, Tensor scores, List<GoldToken> tokens) {
    SegmenterSettings settings = segmenter.settings();
    int choices = settings.expansions().size();
    float[] mask = new float[tokens.size() * choices];
    int[] targets = new int[tokens.size()];
    for (int t = 0; t < tokens.size(); t++) {
      IntPredicate fits = settings.fitting(tokens.get(t).form());
      for (int e = 0; e < choices; e++) {
        mask[t * choices + e] = fits.test(e) ? 0 : Backend.MASKED;
      }
      int gold = settings.expansions().indexOf(expansions.of(tokens.get(t)));
      targets[t] = gold >= 0 && fits.test(gold) ? gold : Losses.SKIP;
    }
    return Losses.crossEntropy(
        step, Elementwise.add(step, scores, step.scope().of(mask, scores.shape())), targets);
  }

  private SegmenterSettings settings(
      List<GoldToken> tokens,
      List<SegmenterExample> paragraphs,
      Set<String> dictionary,
      @Nullable Segmenter earlier) {
    SegmenterSettings old =
        earlier == null
            ? new SegmenterSettings(List.of(), List.of(Edit.NONE), false, null)
            : earlier.settings();
    List<Edit> edits =
        Stream.concat(old.expansions().stream(), expansions.edits().stream()).distinct().toList();
    Set<String> abbreviations =
        dictionary.stream().filter(form -> form.endsWith(".")).collect(Collectors.toSet());
    return new SegmenterSettings(
        Stream.concat(old.features().stream(), features.commonest(MOST_FEATURES).stream())
            .distinct()
            .toList(),
        edits,
        (old.spacesInTokens() && !established.isEmpty())
            || tokens.stream().anyMatch(t -> WhiteSpace.find(t.form(), 0) < t.form().length()),
        ConventionSurvey.of(paragraphs, abbreviations, expansions, edits, old.conventions()));
  }

  /** The pronouns and auxiliaries. */
  private static Set<String> functionWords(List<Sentence> sentences) {
    Counter<String> words = new Counter<>();
    sentences.stream()
        .flatMap(sentence -> sentence.words().stream())
        .filter(word -> Set.of("PRON", "AUX").contains(word.upos()))
        .forEach(word -> words.add(Expansion.key(word.form())));
    return words.things();
  }

  /** Of the gold tokens of a sample, those that a segmenter does not find with their words. */
  private static double shareOfMistakes(Segmenter segmenter, List<SegmenterExample> paragraphs) {
    double tokens = 0;
    int mistakes = 0;
    for (SegmenterExample example :
        GoldCorpus.shuffle(paragraphs, 0).stream().limit(PARAGRAPHS_TRIED).toList()) {
      Passage passage = example.passage();
      Map<Integer, Token> found =
          segmenter.segment(List.of(passage)).getFirst().stream()
              .collect(Collectors.toMap(Token::end, token -> token, (first, _) -> first));
      for (SegmenterExample.Ending ending : example.endings()) {
        Token token = found.get(passage.end(ending.unit()));
        tokens++;
        mistakes += token != null && token.words().equals(ending.token().words()) ? 0 : 1;
      }
    }
    return mistakes / tokens;
  }
}
