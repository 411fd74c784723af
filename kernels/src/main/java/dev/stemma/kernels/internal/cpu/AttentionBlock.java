package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeFunction.bits;
import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Primitive;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Attention for a block of one sequence's queries, under one head or, if they are few, under
 * several.
 *
 * <p>Scores are held as [keys, heads · queries], so each query of each head has a lane. Only the
 * queries are copied: keys and values are read where they lie. The backward pass computes the
 * probabilities again, so memory grows with a sequence's length, never with its square.
 */
final class AttentionBlock {
  static final int QUERIES = 64;

  /** Heads go together until their scores fill half of the nearest cache, or this many lanes. */
  private static final int MOST_LANES = 256;

  private static final int MOST_SCORES = 4_096;

  private static final Loops.Description DROPOUT = AttentionBlock::dropout;

  private final Worker worker;
  private final AttentionInputs inputs;
  private final Matrix q;
  private final Matrix k;
  private final Matrix v;
  private final Matrix y;
  private final Matrix logSums;
  private final int size;

  private final float scale;

  // Working memory.
  private final long perQuery; // [2, lanes]
  private final long panel; // [heads * size, queries]
  private final long scores; // [keys, lanes]
  private final long dScores; // [keys, lanes]
  private final long byDistance; // [keys + queries - 1, queries], or the bias

  // Where the block is.
  private int sequence;
  private int head;
  private int heads;
  private int column;
  private int skippedKeys;
  private int position; // The first query's, counted from the block's first key.
  private int firstKey;
  private int keys;
  private int firstQuery;
  private int queries;
  private int lanes; // With padding.
  private long stride;

  AttentionBlock(Worker worker, AttentionInputs inputs, Tensor y, Tensor logSums) {
    this.worker = worker;
    this.inputs = inputs;
    this.q = Matrix.of(inputs.q());
    this.k = Matrix.of(inputs.k());
    this.v = Matrix.of(inputs.v());
    this.y = Matrix.of(y);
    this.logSums = Matrix.of(logSums);
    this.size = inputs.headSize();

    this.scale = inputs.scale();
    long longest = inputs.keys().longest();
    long block = Math.max(longest * QUERIES, MOST_SCORES);
    long panels = (long) size * Math.max(QUERIES, MOST_LANES);
    perQuery = worker.scratch.reserve(2 * MOST_LANES + panels + 3 * block + QUERIES * QUERIES);
    panel = perQuery + 2 * MOST_LANES * FLOAT;
    scores = panel + panels * FLOAT;
    dScores = scores + block * FLOAT;
    byDistance = dScores + block * FLOAT;
  }

  /** Moves through all queries of a sequence under so many heads, and runs a pass at each place. */
  void cover(int sequence, int firstHead, int count, Consumer<AttentionBlock> pass) {
    int parts = Math.ceilDiv(count, headsTogether(sequence));
    for (int part = 0; part < parts; part++) {
      int from = WorkerPool.share(count, part, parts);
      for (int first = 0; first < inputs.queries().length(sequence); first += QUERIES) {
        moveTo(sequence, firstHead + from, WorkerPool.share(count, part + 1, parts) - from, first);
        pass.accept(this);
      }
    }
  }

  private int headsTogether(int sequence) {
    int queries = inputs.queries().length(sequence);
    if (inputs.bias() != null || inputs.relative() != null || queries > QUERIES) {
      return 1;
    }
    int lanes = Math.min(MOST_LANES, MOST_SCORES / inputs.keys().length(sequence));
    return Math.max(1, lanes / Packing.grouped(queries));
  }

  /** Turns to the queries from the sequence's {@code first} on, and the keys that they see. */
  private void moveTo(int sequence, int head, int heads, int first) {
    this.head = head;
    this.heads = heads;
    column = head * size;
    this.sequence = sequence;
    firstQuery = inputs.queries().start(sequence) + first;
    queries = Math.min(QUERIES, inputs.queries().length(sequence) - first);
    skippedKeys = Math.max(0, inputs.position(sequence, first) - inputs.before());
    position = inputs.position(sequence, first) - skippedKeys;
    firstKey = inputs.keys().start(sequence) + skippedKeys;
    keys =
        Math.min(inputs.keys().length(sequence) - skippedKeys, position + queries + inputs.after());
    lanes = Packing.grouped((heads - 1) * queries + Packing.grouped(queries));
    stride = lanes * FLOAT;
  }

  void forward() {
    Matrix terms = new Matrix(scores, stride, FLOAT);
    long inverses = perQuery + stride;
    score();
    worker.softmax.terms(terms, keys, heads * queries, scale, perQuery, inverses);
    for (int h = 0; h < heads; h++) {
      for (int i = 0; i < queries; i++) {
        float logSum = NativeMemory.get(ofHead(perQuery, h) + i * FLOAT);
        NativeMemory.set(logSums.at(firstQuery + i, head + h), logSum);
      }
    }
    boolean dividesFirst = keys <= 2 * size; // Whichever has fewer numbers to divide.
    if (dividesFirst) {
      worker.softmax.scaleColumns(terms, keys, heads * queries, inverses);
    }
    drop(scores);
    weighRows(scores, keys, v, firstKey, y);
    for (int h = 0; !dividesFirst && h < heads; h++) {
      worker.softmax.scaleRows(
          y.from(firstQuery, column + h * size), queries, size, ofHead(inverses, h));
    }
  }

  void backward(Matrix dY, AttentionInputs.Gradients gradients) {
    Matrix probabilities = new Matrix(scores, stride, FLOAT);
    long expected = perQuery + stride;
    for (int h = 0; h < heads; h++) {
      for (int i = 0; i < queries; i++) {
        float logSum = NativeMemory.get(logSums.at(firstQuery + i, head + h));
        NativeMemory.set(ofHead(perQuery, h) + i * FLOAT, logSum);
      }
      int at = column + h * size;
      worker.ops.dots(
          dY.from(firstQuery, at), y.from(firstQuery, at), queries, size, ofHead(expected, h));
    }
    score();
    worker.softmax.again(probabilities, keys, heads * queries, scale, perQuery);
    dotRows(v, firstKey, keys, dY, dScores);
    drop(dScores);
    worker.softmax.backward(probabilities, dScores, keys, heads * queries, scale, expected);
    drop(scores);

    Matrix dK = Matrix.of(gradients.k());
    Matrix dV = Matrix.of(gradients.v());
    boolean add = firstQuery > inputs.queries().start(sequence);
    if (!add && keys < inputs.keys().length(sequence)) {
      for (int row = inputs.keys().start(sequence);
          row < inputs.keys().start(sequence + 1);
          row++) {
        worker.ops.fill(0, dK.at(row, column), heads * size);
        worker.ops.fill(0, dV.at(row, column), heads * size);
      }
    }
    weighQueries(scores, keys, dY, dV.at(firstKey, column), dV.rowStride(), add);
    weighQueries(dScores, keys, q, dK.at(firstKey, column), dK.rowStride(), add);
    weighRows(dScores, keys, k, firstKey, Matrix.of(gradients.q()));
    if (gradients.bias() != null) {
      biasBackward(gradients.bias());
    }
    if (gradients.relative() != null) {
      relativeBackward(Objects.requireNonNull(inputs.relative()), gradients.relative());
    }
  }

  /** Where the lanes of one of the block's heads begin. */
  private long ofHead(long lanes, int h) {
    return lanes + h * FLOAT * queries;
  }

  /** The scores before they are scaled. */
  private void score() {
    dotRows(k, firstKey, keys, q, scores);
    if (inputs.relative() != null) {
      addRelativeTerms(inputs.relative());
    }
    if (inputs.bias() != null) {
      addBias(biasOf(inputs.bias()));
    }
    // Key j is seen by the queries from j - position - after to j - position + before.
    for (int j = 0; j < position + queries - 1 - inputs.before(); j++) {
      hide(j, Math.max(0, j - position + inputs.before() + 1), queries);
    }
    for (int j = Math.max(0, position + inputs.after() + 1); j < keys; j++) {
      hide(j, 0, Math.min(queries, j - position - inputs.after()));
    }
  }

  private void hide(int key, int fromQuery, int toQuery) {
    for (int h = 0; h < heads; h++) {
      long first = ofHead(scores, h) + key * stride + fromQuery * FLOAT;
      worker.ops.fill(Float.NEGATIVE_INFINITY, first, toQuery - fromQuery);
    }
  }

  /** [the block's queries, its keys] within a bias or its gradient. */
  private Matrix biasOf(Tensor bias) {
    return ofHead(bias, inputs.heads(), head).from(firstQuery, skippedKeys);
  }

  /** [all queries, the longest sequence]. */
  static Matrix ofHead(Tensor bias, int heads, int head) {
    long row = bias.columns() * FLOAT;
    return new Matrix(bias.address() + head * row, heads * row, FLOAT);
  }

  private void addBias(Matrix bias) {
    worker.packing.transpose(bias.address(), bias.rowStride(), queries, keys, byDistance, stride);
    worker.ops.addScaled(scores, 1 / scale, byDistance, scores, keys * lanes);
  }

  private void biasBackward(Tensor dBias) {
    Matrix to = biasOf(dBias);
    for (int i = 0; i < queries; i++) {
      for (int j = 0; j < keys; j++) {
        NativeMemory.set(to.at(i, j), NativeMemory.get(dScores + j * stride + i * FLOAT) / scale);
      }
    }
  }

  private void drop(long block) {
    Dropout dropout = inputs.dropout();
    if (dropout.isActive()) {
      int step = Dropout.POSITION_STEP;
      int first =
          ElementKernels.dropoutIndex(dropout, firstQuery, step)
              + head * Dropout.HEAD_STEP
              + skippedKeys;
      long ofLanes = byDistance;
      long ofKeys = byDistance + stride;
      for (int h = 0; h < heads; h++) {
        for (int i = 0; i < queries; i++) {
          int index = h * Dropout.HEAD_STEP + i * step;
          NativeMemory.setInt(ofHead(ofLanes, h) + i * FLOAT, index * Dropout.STRIDE);
        }
      }
      for (int j = 0; j < keys; j++) {
        NativeMemory.setInt(ofKeys + j * FLOAT, (first + j) * Dropout.STRIDE + dropout.key());
      }
      long threshold = bits((float) dropout.threshold());
      worker
          .loops
          .get(DROPOUT)
          .call(
              (long) heads * queries,
              keys,
              block,
              stride,
              ofLanes,
              0,
              ofKeys,
              FLOAT,
              threshold,
              bits(dropout.scale()));
    }
  }

  private static Loop dropout() {
    Loop f = Loop.ofRows("dropout of attention");
    Loop.Pointer weights = f.pointer();
    Expression seed = f.input().apply(Primitive.ADD_INTS, f.pointer().perRow());
    weights.store(weights.load().mul(VectorOps.dropoutFactor(seed, f)));
    return f;
  }

  /**
   * For each head, block[j, i] = row j of x · the block's row i of {@code byQuery}. A head's
   * padding lies under the next one's lanes.
   */
  private void dotRows(Matrix x, int firstRow, int rows, Matrix byQuery, long block) {
    int padded = Packing.grouped(queries);
    long panelRow = padded * FLOAT;
    worker.packing.transpose(
        byQuery.at(firstQuery, column),
        byQuery.rowStride(),
        queries,
        heads * size,
        panel,
        panelRow);
    for (int h = 0; h < heads; h++) {
      worker
          .product
          .of(x.at(firstRow, column + h * size), x.rowStride(), FLOAT, rows, size)
          .times(panel + h * panelRow * size, panelRow, padded)
          .writeTo(ofHead(block, h), stride);
    }
  }

  /** For each head, the block's row i of {@code byQuery} = Σ block[j, i] · row j of x. */
  private void weighRows(long block, int rows, Matrix x, int firstRow, Matrix byQuery) {
    for (int h = 0; h < heads; h++) {
      worker
          .product
          .of(ofHead(block, h), FLOAT, stride, queries, rows)
          .times(x.at(firstRow, column + h * size), x.rowStride(), size)
          .writeTo(byQuery.at(firstQuery, column + h * size), byQuery.rowStride());
    }
  }

  /**
   * For each head, row j of the target gets Σ block[j, i] · the block's row i of {@code byQuery}.
   */
  private void weighQueries(
      long block, int rows, Matrix byQuery, long target, long targetRow, boolean add) {
    for (int h = 0; h < heads; h++) {
      worker
          .product
          .of(ofHead(block, h), stride, FLOAT, rows, queries)
          .times(byQuery.at(firstQuery, column + h * size), byQuery.rowStride(), size)
          .into(target + h * FLOAT * size, targetRow, add, 0);
    }
  }

  /** The row of the relative keys for the block's last query and the sequence's first key. */
  private int firstDistance(AttentionInputs.Relative relative) {
    return relative.reach() + firstKey - (firstQuery + queries - 1);
  }

  /** Query i's column of {@link #byDistance}, from its distance to the first key on. */
  private long distancesOf(int i) {
    return byDistance + (queries - 1 - i) * stride + i * FLOAT;
  }

  private void addRelativeTerms(AttentionInputs.Relative relative) {
    dotRows(
        Matrix.of(relative.keys()),
        firstDistance(relative),
        keys + queries - 1,
        Matrix.of(relative.queries()),
        byDistance);
    Matrix segments = new Matrix(relative.segments().address(), Integer.BYTES, 0);
    Matrix segmentScores = Matrix.of(relative.segmentScores());
    for (int i = 0; i < queries; i++) {
      int segment = NativeMemory.getInt(segments.row(firstQuery + i));
      float across = NativeMemory.get(segmentScores.at(firstQuery + i, head));
      long terms = distancesOf(i);
      for (int j = 0; j < keys; j++) {
        long score = scores + j * stride + i * FLOAT;
        float sum = NativeMemory.get(score) + NativeMemory.get(terms + j * stride);
        NativeMemory.set(
            score, NativeMemory.getInt(segments.row(firstKey + j)) == segment ? sum : sum + across);
      }
    }
  }

  private void relativeBackward(
      AttentionInputs.Relative relative, AttentionInputs.RelativeGradients gradients) {
    int distances = keys + queries - 1;
    Matrix segments = new Matrix(relative.segments().address(), Integer.BYTES, 0);
    Matrix dSegmentScores = Matrix.of(gradients.segmentScores());
    worker.ops.fill(0, byDistance, distances * lanes);
    for (int i = 0; i < queries; i++) {
      int segment = NativeMemory.getInt(segments.row(firstQuery + i));
      float across = 0;
      long terms = distancesOf(i);
      for (int j = 0; j < keys; j++) {
        float dScore = NativeMemory.get(dScores + j * stride + i * FLOAT);
        NativeMemory.set(terms + j * stride, dScore);
        if (NativeMemory.getInt(segments.row(firstKey + j)) != segment) {
          across += dScore;
        }
      }
      NativeMemory.set(dSegmentScores.at(firstQuery + i, head), across);
    }
    int first = firstDistance(relative);
    Matrix dKeys = Matrix.of(gradients.keys());
    weighRows(
        byDistance, distances, Matrix.of(relative.keys()), first, Matrix.of(gradients.queries()));
    weighQueries(
        byDistance,
        distances,
        Matrix.of(relative.queries()),
        dKeys.at(first, column),
        dKeys.rowStride(),
        true);
  }
}
