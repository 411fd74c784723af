package dev.stemma.parser.internal.segment;

import dev.stemma.autograd.Step;
import dev.stemma.nn.Parameters;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.model.ScoreTable;
import dev.stemma.parser.internal.segment.Constraints.Verdict;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Runner;
import dev.stemma.tensor.Tensor;
import it.unimi.dsi.fastutil.ints.Int2IntMap;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/** Finds the tokens, words and sentences of raw text. Threads may use it together. */
public final class Segmenter implements AutoCloseable {
  private final Device device;
  private final SegmenterSettings settings;
  private final Parameters parameters;
  private final SegmenterNetwork network;
  private final Runner<Passage, List<Token>> runner;
  private final Int2IntMap rows = new Int2IntOpenHashMap();

  /** The caller then loads or initialises the {@link #parameters}. */
  public Segmenter(Device device, SegmenterSettings settings) {
    this.device = device;
    this.settings = settings;
    this.parameters = new Parameters(device);
    this.network = new SegmenterNetwork(parameters.names(), settings);
    // A unit costs this small network far less than a piece costs an encoder.
    this.runner = new Runner<>(device, passage -> passage.units() / 4, this::pass);
    rows.defaultReturnValue(SegmenterNetwork.UNKNOWN);
    settings.features().forEach(feature -> rows.put(feature.intValue(), rows.size() + 1));
  }

  public Device device() {
    return device;
  }

  public SegmenterSettings settings() {
    return settings;
  }

  public Parameters parameters() {
    return parameters;
  }

  public SegmenterNetwork network() {
    return network;
  }

  /** The text that keeps the device busy. */
  int charsPerPass() {
    return 4 * device.traits().batchPieces();
  }

  /** A feature's row in the network's table. */
  public int rowOf(int feature) {
    return rows.get(feature);
  }

  /** The tokens of each passage. None may be blank, and the last token of each ends a sentence. */
  public List<List<Token>> segment(List<Passage> passages) {
    return runner.run(passages);
  }

  private List<List<Token>> pass(List<Passage> passages) {
    try (Step step = Step.inference(device).withArithmetic(ParserModel.arithmeticOn(device))) {
      Tensor states = network.states(step, passages, this::rowOf);
      ScoreTable scores = ScoreTable.of(network.boundaries(step, states));
      List<Boundary> boundaries = new ArrayList<>();
      for (Passage passage : passages) {
        Constraints settled = settings.constraints(passage);
        for (int unit = 0; unit < passage.units(); unit++) {
          boundaries.add(boundary(passage, unit, settled, scores, boundaries.size()));
        }
      }
      int[] lastUnits =
          IntStream.range(0, boundaries.size())
              .filter(u -> boundaries.get(u) != Boundary.NOTHING)
              .toArray();
      ScoreTable expansions = ScoreTable.of(network.expansions(step, states, lastUnits));
      return tokens(passages, boundaries.iterator(), expansions);
    }
  }

  @Override
  public void close() {
    parameters.close();
  }

  /**
   * Whether a token ends comes first, so that doubt about the sentence does not join two tokens.
   */
  private Boundary boundary(
      Passage passage, int unit, Constraints settled, ScoreTable scores, int row) {
    if (unit + 1 == passage.units() || settled.endsSentence(unit) == Verdict.YES) {
      return Boundary.SENTENCE;
    }
    double logOdds = logOddsOfEnd(scores, row);
    if (settled.isTiedToNext(unit)) {
      logOdds += logOddsOfEnd(scores, row + 1);
    } else if (unit > 0 && settled.isTiedToNext(unit - 1)) {
      logOdds += logOddsOfEnd(scores, row - 1);
    }
    boolean joined =
        settled.endsToken(unit) == Verdict.OPEN
            ? logOdds < 0 && (settings.spacesInTokens() || !passage.hasSpaceAfter(unit))
            : settled.endsToken(unit) == Verdict.NO;
    if (joined) {
      return Boundary.NOTHING;
    }
    return scores.score(row, Boundary.SENTENCE.output())
                > scores.score(row, Boundary.TOKEN.output())
            && settled.endsSentence(unit) == Verdict.OPEN
        ? Boundary.SENTENCE
        : Boundary.TOKEN;
  }

  private static double logOddsOfEnd(ScoreTable scores, int row) {
    float nothing = scores.score(row, Boundary.NOTHING.output());
    return Math.log(
        Math.exp(scores.score(row, Boundary.TOKEN.output()) - nothing)
            + Math.exp(scores.score(row, Boundary.SENTENCE.output()) - nothing));
  }

  private List<String> words(String form, ScoreTable expansions, int row) {
    int best = expansions.best(row, settings.fitting(form));
    double lead = expansions.score(row, best) - expansions.score(row, 0);
    return settings.words(form, best > 0 && lead < settings.leadNeeded(form) ? 0 : best);
  }

  private List<List<Token>> tokens(
      List<Passage> passages, Iterator<Boundary> boundaries, ScoreTable expansions) {
    List<List<Token>> all = new ArrayList<>();
    int row = 0;
    for (Passage passage : passages) {
      List<Token> tokens = new ArrayList<>();
      int first = 0;
      for (int unit = 0; unit < passage.units(); unit++) {
        Boundary boundary = boundaries.next();
        if (boundary != Boundary.NOTHING) {
          String form = passage.written(first, unit + 1);
          List<String> words = words(form, expansions, row++);
          tokens.add(
              new Token(
                  form,
                  words,
                  passage.start(first),
                  passage.end(unit),
                  passage.hasSpaceAfter(unit),
                  boundary == Boundary.SENTENCE));
          first = unit + 1;
        }
      }
      all.add(tokens);
    }
    return all;
  }
}
