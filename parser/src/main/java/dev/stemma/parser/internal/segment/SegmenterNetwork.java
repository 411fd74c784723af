package dev.stemma.parser.internal.segment;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Convolution;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.LayerNorm;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Names;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Convolutions over a text's units, then over its runs, which see a few words to each side at a
 * quarter of the cost. Each unit gets both, to say what ends there. A {@link Rescorer}'s also reads
 * the encoder's states.
 */
public final class SegmenterNetwork {
  private static final int FEATURE_WIDTH = 16;
  private static final int UNIT_WIDTH = 96;
  private static final int RUN_WIDTH = 128;
  private static final int STATE_WIDTH = 96;
  private static final int PIECE_WIDTH = 96;
  private static final int RUN_LAYERS = 3;
  private static final float DROPOUT = 0.2f;
  private static final float EPSILON = 1e-5f;
  private static final Activation ACTIVATION = Activation.LEAKY_RELU_TENTH;

  /** The row of the table that stands for any feature with none of its own. */
  public static final int UNKNOWN = 0;

  private final @Nullable PieceStates pieces;
  private final @Nullable Linear projection;
  private final Embedding table;
  private final Convolution units;
  private final Convolution firstRuns;
  private final List<Convolution> laterRuns;
  private final LayerNorm localNorm;
  private final LayerNorm wideNorm;
  private final Linear joint;
  private final Linear boundaries;
  private final Linear expansions;

  SegmenterNetwork(Names names, int features, int expansionCount, @Nullable PieceStates pieces) {
    this.pieces = pieces;
    this.projection =
        pieces == null
            ? null
            : new Linear(
                names.under("pieces"),
                pieces.encoder().hiddenSize(),
                PIECE_WIDTH - PieceStates.FLAGS,
                fanIn());
    int fromPieces = pieces == null ? 0 : PIECE_WIDTH;
    table =
        new Embedding(
            names.under("features"), features + 1, FEATURE_WIDTH, Initializer.normal(0.1));
    units =
        new Convolution(
            names.under("units"),
            Features.PER_UNIT * FEATURE_WIDTH + fromPieces,
            UNIT_WIDTH,
            2,
            fanIn());
    firstRuns =
        new Convolution(
            names.under("runs.0"),
            UNIT_WIDTH + Features.PER_RUN * FEATURE_WIDTH + fromPieces,
            RUN_WIDTH,
            1,
            fanIn());
    laterRuns =
        IntStream.rangeClosed(1, RUN_LAYERS)
            .mapToObj(
                i -> new Convolution(names.under("runs." + i), RUN_WIDTH, RUN_WIDTH, 1, fanIn()))
            .toList();
    localNorm = new LayerNorm(names.under("local_norm"), UNIT_WIDTH, EPSILON);
    wideNorm = new LayerNorm(names.under("wide_norm"), RUN_WIDTH, EPSILON);
    joint = new Linear(names.under("joint"), UNIT_WIDTH + RUN_WIDTH, STATE_WIDTH, fanIn());
    boundaries =
        new Linear(
            names.under("boundaries"), STATE_WIDTH, Boundary.values().length, Initializer.zeros());
    expansions =
        new Linear(names.under("expansions"), STATE_WIDTH, expansionCount, Initializer.zeros());
  }

  /**
   * A vector for each unit of the passages: [units, STATE_WIDTH].
   *
   * @param rowOf a feature's row in the table
   */
  public Tensor states(Step step, List<Passage> passages, IntUnaryOperator rowOf) {
    Offsets unitRows =
        Offsets.of(step.scope(), passages.stream().mapToInt(Passage::units).toArray());
    Offsets runRows = Offsets.of(step.scope(), passages.stream().mapToInt(Passage::runs).toArray());
    List<Features> features = passages.stream().map(Features::of).toList();
    int[][] unitsOfRun = unitsOfRuns(passages, unitRows);

    Tensor unitInput = embed(step, features.stream().map(Features::ofUnits), rowOf, unitRows);
    Tensor ofPieces =
        pieces == null || projection == null
            ? null
            : pieces.ofUnits(step, passages, states -> projection.apply(step, drop(step, states)));
    if (ofPieces != null) {
      unitInput = Shapes.concatenate(step, unitInput, ofPieces);
    }
    Tensor local =
        drop(step, localNorm.apply(step, units.apply(step, unitInput, unitRows, ACTIVATION)));

    Tensor runInput =
        Shapes.concatenate(
            step,
            Rows.pool(
                step,
                ofPieces == null ? local : Shapes.concatenate(step, local, ofPieces),
                unitsOfRun),
            embed(step, features.stream().map(Features::ofRuns), rowOf, runRows));
    Tensor wide =
        step.through(
            laterRuns,
            firstRuns.apply(step, runInput, runRows, ACTIVATION),
            (layer, x) ->
                Elementwise.add(step, x, layer.apply(step, drop(step, x), runRows, ACTIVATION)));
    int[] runOfUnit =
        IntStream.range(0, unitsOfRun.length)
            .flatMap(run -> IntStream.of(unitsOfRun[run]).map(_ -> run))
            .toArray();
    // Without its norm this sum of layers grows until it drowns what the units say.
    Tensor context = drop(step, wideNorm.apply(step, wide));
    Tensor both = Shapes.concatenate(step, local, Rows.gather(step, context, runOfUnit));
    return joint.apply(step, both, ACTIVATION);
  }

  /** [units, boundaries]: what ends after each. */
  public Tensor boundaries(Step step, Tensor states) {
    return boundaries.apply(step, states);
  }

  /** [tokens, expansions], for the tokens that end at these units. */
  public Tensor expansions(Step step, Tensor states, int[] lastUnits) {
    return expansions.apply(step, Rows.gather(step, states, lastUnits));
  }

  private Tensor embed(Step step, Stream<int[]> features, IntUnaryOperator rowOf, Offsets rows) {
    int[] ids = features.flatMapToInt(IntStream::of).map(rowOf).toArray();
    Tensor sideBySide =
        Shapes.reshape(
            step, table.apply(step, ids), rows.total(), ids.length / rows.total() * FEATURE_WIDTH);
    return drop(step, sideBySide);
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

  private static Tensor drop(Step step, Tensor x) {
    return Elementwise.dropout(step, x, DROPOUT);
  }

  private static Initializer fanIn() {
    return (rows, columns, random) ->
        Initializer.normal(Math.sqrt(1.0 / columns)).sample(rows, columns, random);
  }
}
