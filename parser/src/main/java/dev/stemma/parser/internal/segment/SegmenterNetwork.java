package dev.stemma.parser.internal.segment;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Convolution;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Layer;
import dev.stemma.nn.LayerNorm;
import dev.stemma.nn.Linear;
import dev.stemma.tensor.Offsets;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Convolutions over a text's units, then over its runs, which see a few words to each side at a
 * quarter of the cost. Each unit gets both, to say what ends there. A {@link Rescorer}'s also reads
 * the encoder's states.
 */
public final class SegmenterNetwork extends Layer {
  private static final int FEATURE_WIDTH = 16;
  private static final int UNIT_WIDTH = 96;
  private static final int RUN_WIDTH = 128;
  private static final int STATE_WIDTH = 96;
  private static final int PIECE_WIDTH = 96;
  private static final int RUN_LAYERS = 4;
  private static final float DROPOUT = 0.2f;
  private static final float EPSILON = 1e-5f;
  private static final Activation ACTIVATION = Activation.LEAKY_RELU_TENTH;

  /** The row of the table that stands for any feature with none of its own. */
  public static final int UNKNOWN = 0;

  private final @Nullable PieceStates pieces;
  private final @Nullable Linear projection;
  private final Embedding table;
  private final Convolution units;
  private final List<Convolution> runs;
  private final LayerNorm localNorm;
  private final LayerNorm wideNorm;
  private final Linear joint;
  private final Linear boundaries;
  private final Linear expansions;

  SegmenterNetwork(int features, int expansionCount, @Nullable PieceStates pieces) {
    this.pieces = pieces;
    projection =
        pieces == null
            ? null
            : add(
                "pieces",
                new Linear(
                    pieces.encoder().hiddenSize(), PIECE_WIDTH - PieceStates.FLAGS, fanIn()));
    int fromPieces = pieces == null ? 0 : PIECE_WIDTH;
    int unitInputs = Features.PER_UNIT * FEATURE_WIDTH + fromPieces;
    int runInputs = UNIT_WIDTH + Features.PER_RUN * FEATURE_WIDTH + fromPieces;
    table = add("features", new Embedding(features + 1, FEATURE_WIDTH, Initializer.normal(0.1)));
    units = add("units", new Convolution(unitInputs, UNIT_WIDTH, 2, fanIn()));
    runs =
        addList(
            "runs",
            RUN_LAYERS,
            i -> new Convolution(i == 0 ? runInputs : RUN_WIDTH, RUN_WIDTH, 1, fanIn()));
    localNorm = add("local_norm", new LayerNorm(UNIT_WIDTH, EPSILON));
    wideNorm = add("wide_norm", new LayerNorm(RUN_WIDTH, EPSILON));
    joint = add("joint", new Linear(UNIT_WIDTH + RUN_WIDTH, STATE_WIDTH, fanIn()));
    boundaries =
        add("boundaries", new Linear(STATE_WIDTH, Boundary.values().length, Initializer.zeros()));
    expansions = add("expansions", new Linear(STATE_WIDTH, expansionCount, Initializer.zeros()));
  }

  /**
   * A vector for each unit of the passages: [units, STATE_WIDTH].
   *
   * @param rowOf a feature's row in the table
   */
  public Var states(Step step, List<Passage> passages, IntUnaryOperator rowOf) {
    Offsets unitRows =
        Offsets.of(step.scope(), passages.stream().mapToInt(Passage::units).toArray());
    Offsets runRows = Offsets.of(step.scope(), passages.stream().mapToInt(Passage::runs).toArray());
    List<Features> features = passages.stream().map(Features::of).toList();
    int[][] unitsOfRun = unitsOfRuns(passages, unitRows);
    int[] runOfUnit = new int[unitRows.total()];
    for (int run = 0; run < unitsOfRun.length; run++) {
      for (int unit : unitsOfRun[run]) {
        runOfUnit[unit] = run;
      }
    }
    Var ofPieces =
        pieces == null || projection == null
            ? null
            : pieces.ofUnits(step, passages, states -> projection.forward(states.dropout(DROPOUT)));

    Var unitInput =
        beside(embed(step, features.stream().map(Features::ofUnits), rowOf, unitRows), ofPieces);
    Var local =
        localNorm.forward(units.forward(unitInput, unitRows).activate(ACTIVATION)).dropout(DROPOUT);
    Var runInput =
        Var.cat(
            1,
            beside(local, ofPieces).poolRows(unitsOfRun),
            embed(step, features.stream().map(Features::ofRuns), rowOf, runRows));
    Var wide =
        runs.getFirst()
            .forward(runInput, runRows)
            .activate(ACTIVATION)
            .through(
                runs.subList(1, RUN_LAYERS),
                (layer, x) ->
                    x.add(layer.forward(x.dropout(DROPOUT), runRows).activate(ACTIVATION)));
    // Without its norm this sum of layers grows until it drowns what the units say.
    Var context = wideNorm.forward(wide).dropout(DROPOUT);
    return joint.forward(Var.cat(1, local, context.rows(runOfUnit))).activate(ACTIVATION);
  }

  /** [units, boundaries]: what ends after each. */
  public Var boundaries(Var states) {
    return boundaries.forward(states);
  }

  /** [tokens, expansions], for the tokens that end at these units. */
  public Var expansions(Var states, int[] lastUnits) {
    return expansions.forward(states.rows(lastUnits));
  }

  private Var embed(Step step, Stream<int[]> features, IntUnaryOperator rowOf, Offsets rows) {
    IntArrayList all = new IntArrayList(rows.total() * Features.PER_RUN);
    features.forEach(some -> all.addElements(all.size(), some));
    int[] ids = all.toIntArray();
    for (int i = 0; i < ids.length; i++) { // So short a loop has many cache misses under way.
      ids[i] = rowOf.applyAsInt(ids[i]);
    }
    return table.forward(step, ids).reshape(rows.total(), -1).dropout(DROPOUT);
  }

  private static Var beside(Var x, @Nullable Var more) {
    return more == null ? x : Var.cat(1, x, more);
  }

  private static int[][] unitsOfRuns(List<Passage> passages, Offsets unitRows) {
    List<int[]> groups = new ArrayList<>();
    for (int p = 0; p < passages.size(); p++) {
      Passage passage = passages.get(p);
      for (int run = 0; run < passage.runs(); run++) {
        int[] group = new int[passage.runStart(run + 1) - passage.runStart(run)];
        int first = unitRows.start(p) + passage.runStart(run);
        Arrays.setAll(group, i -> first + i);
        groups.add(group);
      }
    }
    return groups.toArray(int[][]::new);
  }

  private static Initializer fanIn() {
    return (rows, columns, random) ->
        Initializer.normal(Math.sqrt(1.0 / columns)).sample(rows, columns, random);
  }
}
