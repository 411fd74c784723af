package dev.stemma.parser.internal.segment;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Parameters;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Runner;
import it.unimi.dsi.fastutil.ints.Int2IntMap;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link SegmenterNetwork} with its weights and its features. Threads may use it together. */
public final class BoundaryModel implements AutoCloseable {
  private final Device device;
  private final List<Integer> features;
  private final @Nullable PieceStates pieces;
  private final Parameters parameters;
  private final SegmenterNetwork network;
  private final Int2IntMap rows;
  private final Runner<Passage, UnitScores> runner;

  /**
   * The caller then loads or initialises the {@link #parameters}.
   *
   * @param features the hashes that have a vector of their own, in the table's order
   */
  public BoundaryModel(
      Device device, List<Integer> features, int expansions, @Nullable PieceStates pieces) {
    this.device = device;
    this.features = features;
    this.pieces = pieces;
    this.parameters = new Parameters(device);
    this.network =
        parameters.names().add(new SegmenterNetwork(features.size(), expansions, pieces));
    // A piece has about four units.
    this.runner = new Runner<>(device, passage -> passage.units() / 4 + 2, this::pass);
    this.rows = new Int2IntOpenHashMap(features.size());
    rows.defaultReturnValue(SegmenterNetwork.UNKNOWN);
    features.forEach(feature -> rows.put(feature.intValue(), rows.size() + 1));
  }

  public Device device() {
    return device;
  }

  public List<Integer> features() {
    return features;
  }

  public @Nullable PieceStates pieces() {
    return pieces;
  }

  public Parameters parameters() {
    return parameters;
  }

  public SegmenterNetwork network() {
    return network;
  }

  /** A feature's row in the network's table. */
  public int rowOf(int feature) {
    return rows.get(feature);
  }

  boolean knows(int feature) {
    return rows.containsKey(feature);
  }

  /** The scores of each passage, none of which may be blank. */
  List<UnitScores> score(List<Passage> passages) {
    return runner.run(passages);
  }

  private List<UnitScores> pass(List<Passage> passages) {
    try (Step step = Step.inference(device).withArithmetic(ParserModel.arithmeticOn(device))) {
      Var states = network.states(step, passages, this::rowOf);
      float[] boundaries = network.boundaries(states).toArray();
      List<UnitScores> all = new ArrayList<>();
      IntArrayList possibleEnds = new IntArrayList();
      int first = 0;
      for (Passage passage : passages) {
        UnitScores scores = new UnitScores(boundaries, first, passage.units());
        for (int unit = 0; unit < passage.units(); unit++) {
          if (scores.mayEndToken(unit) || !passage.isInsideRun(unit)) {
            possibleEnds.add(first + unit);
          }
        }
        all.add(scores);
        first += passage.units();
      }
      Var table = network.expansions(states, possibleEnds.toIntArray());
      float[] expansions = table.toArray();
      int columns = table.size(1);
      for (int row = 0, p = 0, start = 0; row < possibleEnds.size(); row++) {
        while (possibleEnds.getInt(row) >= start + passages.get(p).units()) {
          start += passages.get(p++).units();
        }
        all.get(p)
            .setExpansions(
                possibleEnds.getInt(row) - start,
                Arrays.copyOfRange(expansions, row * columns, (row + 1) * columns));
      }
      return all;
    }
  }

  @Override
  public void close() {
    parameters.close();
  }
}
