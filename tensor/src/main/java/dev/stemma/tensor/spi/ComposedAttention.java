package dev.stemma.tensor.spi;

import static dev.stemma.tensor.spi.Binary.ADD;
import static dev.stemma.tensor.spi.Binary.MASK;
import static dev.stemma.tensor.spi.Binary.MULTIPLY;
import static dev.stemma.tensor.spi.Binary.SUBTRACT;
import static dev.stemma.tensor.spi.Strided.columnsOf;

import dev.stemma.tensor.Tensor;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Attention for one sequence and one head, in general operations. */
record ComposedAttention(Temporaries t, AttentionInputs in, int sequence, int head) {
  static void forEach(
      Backend device,
      AttentionInputs given,
      @Nullable Tensor qkvBias,
      Consumer<ComposedAttention> action) {
    try (Temporaries t = new Temporaries(device)) {
      AttentionInputs in =
          qkvBias == null ? given : given.within(t.biased(given.q().tensor(), qkvBias));
      for (int pair = 0; pair < in.queries().count() * in.heads(); pair++) {
        var part = new ComposedAttention(t, in, pair / in.heads(), pair % in.heads());
        t.briefly(() -> action.accept(part));
      }
    }
  }

  void forward(Tensor y, Tensor logSums) {
    Tensor weights = t.scope.empty(queries(), keys());
    t.write(t.softmax(scores(), weights), perQuery(logSums, 1));
    t.write(t.product(dropped(weights), false, ofKeys(in.v()), false), atQueries(columnsOf(y, 0)));
  }

  /** The gradients of the bias and of the relative keys start at zero. */
  void backward(Tensor dY, AttentionInputs.Gradients to) {
    Tensor weights = t.scope.empty(queries(), keys());
    t.softmax(scores(), weights);
    Tensor dOut = ofQueries(columnsOf(dY, 0));
    Tensor dWeights = dropped(t.product(dOut, false, ofKeys(in.v()), true));
    Tensor dScores =
        t.of(MULTIPLY, weights, t.of(SUBTRACT, dWeights, t.rowDots(weights, dWeights)));
    Tensor dProducts = t.of(MULTIPLY, dScores, in.scale());
    t.write(t.product(dProducts, false, ofKeys(in.k()), false), atQueries(to.q()));
    t.write(t.product(dProducts, true, ofQueries(in.q()), false), atKeys(to.k()));
    t.write(t.product(dropped(weights), true, dOut, false), atKeys(to.v()));
    if (to.bias() != null) {
      t.write(dScores, perQuery(to.bias(), in.keys().longest()));
    }
    if (in.relative() != null && to.relative() != null) {
      relativeBackward(in.relative(), dProducts, to.relative());
    }
  }

  private Tensor scores() {
    Tensor products = t.product(ofQueries(in.q()), false, ofKeys(in.k()), true);
    if (in.relative() != null) {
      products = t.of(ADD, products, relativeTerms(in.relative()));
    }
    Tensor scores = t.of(MULTIPLY, products, in.scale());
    if (in.bias() != null) {
      scores =
          t.of(ADD, scores, t.read(perQuery(in.bias(), in.keys().longest()), queries(), keys()));
    }
    Tensor window =
        t.table(
            queries(), keys(), (i, j) -> in.sees(sequence, i, j) ? 0 : Double.NEGATIVE_INFINITY);
    return t.of(ADD, scores, window);
  }

  private Tensor dropped(Tensor x) {
    Dropout dropout = in.dropout();
    if (!dropout.isActive()) {
      return x;
    }
    Tensor given = dropout.rowIndices();
    int first =
        given == null
            ? firstQuery() * Dropout.POSITION_STEP
            : given.region(firstQuery(), 1).toIntArray()[0];
    int[] indices = new int[queries()];
    Arrays.setAll(indices, i -> first + i * Dropout.POSITION_STEP + head * Dropout.HEAD_STEP);
    Tensor y = t.scope.empty(x.shape());
    t.device.dropout(x, new Dropout(dropout.rate(), dropout.key(), t.scope.ofInts(indices)), y);
    return y;
  }

  private Tensor relativeTerms(AttentionInputs.Relative terms) {
    Tensor byDistance =
        t.product(ofQueries(columnsOf(terms.queries(), 0)), false, ofDistances(terms.keys()), true);
    Tensor across = t.read(perQuery(terms.segmentScores(), 1), queries(), 1);
    return t.of(
        ADD, t.read(byKey(byDistance), queries(), keys()), t.of(MASK, across, otherSegment(terms)));
  }

  private void relativeBackward(
      AttentionInputs.Relative terms, Tensor dProducts, AttentionInputs.RelativeGradients to) {
    Tensor dByDistance = t.scope.filled(0, queries(), 2 * keys() - 1);
    t.write(dProducts, byKey(dByDistance));
    t.write(
        t.product(dByDistance, false, ofDistances(terms.keys()), false),
        atQueries(columnsOf(to.queries(), 0)));
    Tensor dKeys = t.product(dByDistance, true, ofQueries(columnsOf(terms.queries(), 0)), false);
    t.write(t.of(ADD, dKeys, ofDistances(to.keys())), atDistances(to.keys()));
    t.write(t.rowDots(dProducts, otherSegment(terms)), perQuery(to.segmentScores(), 1));
  }

  /** [queries, keys] within [queries, distances]: each row starts one distance earlier. */
  private Strided byKey(Tensor byDistance) {
    return new Strided(byDistance, keys() - 1, byDistance.columns() - 1, 1);
  }

  private Tensor otherSegment(AttentionInputs.Relative terms) {
    int[] segments = terms.segments().region(firstQuery(), queries()).toIntArray();
    return t.table(queries(), keys(), (i, j) -> segments[i] == segments[j] ? 0 : 1);
  }

  private int queries() {
    return in.queries().length(sequence);
  }

  private int keys() {
    return in.keys().length(sequence);
  }

  private int firstQuery() {
    return in.queries().start(sequence);
  }

  /** This sequence and head, in a tensor [all queries, heads, width]. */
  private Strided perQuery(Tensor x, int width) {
    return new Strided(x, 0, in.heads() * width, 1).from(firstQuery(), head * width);
  }

  private Strided atQueries(Strided x) {
    return x.from(firstQuery(), head * in.headSize());
  }

  private Strided atKeys(Strided x) {
    return x.from(in.keys().start(sequence), head * in.headSize());
  }

  private Strided atDistances(Tensor x) {
    return columnsOf(x, head * in.headSize()).from(x.rows() / 2 - (keys() - 1), 0);
  }

  private Tensor ofQueries(Strided x) {
    return t.read(atQueries(x), queries(), in.headSize());
  }

  private Tensor ofKeys(Strided x) {
    return t.read(atKeys(x), keys(), in.headSize());
  }

  private Tensor ofDistances(Tensor x) {
    return t.read(atDistances(x), 2 * keys() - 1, in.headSize());
  }
}
