package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Dropout;
import java.util.Objects;

/**
 * Attention for a block of one sequence's queries under one head.
 *
 * <p>Scores are held as [keys, queries], so each query has a lane. Only the queries are copied:
 * keys and values are read where they lie. The backward pass computes the probabilities again, so
 * memory grows with a sequence's length, never with its square.
 */
final class AttentionBlock {
  static final int QUERIES = 64;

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
  private final long perQuery; // [2, queries]
  private final long panel; // [size, queries]
  private final long scores; // [keys, queries]
  private final long dScores; // [keys, queries]
  private final long byDistance; // [keys + queries - 1, queries], or the bias

  // Where the block is.
  private int sequence;
  private int head;
  private int column;
  private int skippedKeys;
  private int position; // The first query's, counted from the block's first key.
  private int firstKey;
  private int keys;
  private int firstQuery;
  private int queries;
  private int lanes;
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
    long row = QUERIES * FLOAT;
    perQuery = worker.scratch.reserve((2 + size + 3 * longest + QUERIES) * QUERIES);
    panel = perQuery + 2 * row;
    scores = panel + size * row;
    dScores = scores + longest * row;
    byDistance = dScores + longest * row;
  }

  /** Turns to the queries from the sequence's {@code first} on, and the keys that they see. */
  void moveTo(int sequence, int head, int first) {
    this.head = head;
    column = head * size;
    this.sequence = sequence;
    firstQuery = inputs.queries().start(sequence) + first;
    queries = Math.min(QUERIES, inputs.queries().length(sequence) - first);
    skippedKeys = Math.max(0, inputs.position(sequence, first) - inputs.before());
    position = inputs.position(sequence, first) - skippedKeys;
    firstKey = inputs.keys().start(sequence) + skippedKeys;
    keys =
        Math.min(inputs.keys().length(sequence) - skippedKeys, position + queries + inputs.after());
    lanes = Packing.grouped(queries);
    stride = lanes * FLOAT;
  }

  void forward() {
    score();
    worker.softmax.forward(scores, keys, lanes, scale, perQuery, perQuery + stride);
    for (int i = 0; i < queries; i++) {
      NativeMemory.set(logSums.at(firstQuery + i, head), NativeMemory.get(perQuery + i * FLOAT));
    }
    drop(scores);
    weighRows(scores, keys, v, firstKey, y);
  }

  void backward(Matrix dY, AttentionInputs.Gradients gradients) {
    long expected = perQuery + stride;
    worker.ops.fill(0, perQuery, 2 * lanes);
    for (int i = 0; i < queries; i++) {
      int row = firstQuery + i;
      NativeMemory.set(perQuery + i * FLOAT, NativeMemory.get(logSums.at(row, head)));
      NativeMemory.set(
          expected + i * FLOAT, worker.ops.dot(dY.at(row, column), y.at(row, column), size));
    }
    score();
    worker.softmax.again(scores, keys, lanes, scale, perQuery);
    dotRows(v, firstKey, keys, dY, dScores);
    drop(dScores);
    worker.softmax.backward(scores, dScores, keys, lanes, scale, expected);
    drop(scores);

    Matrix dK = Matrix.of(gradients.k());
    Matrix dV = Matrix.of(gradients.v());
    boolean add = firstQuery > inputs.queries().start(sequence);
    if (!add && keys < inputs.keys().length(sequence)) {
      for (int row = inputs.keys().start(sequence);
          row < inputs.keys().start(sequence + 1);
          row++) {
        worker.ops.fill(0, dK.at(row, column), size);
        worker.ops.fill(0, dV.at(row, column), size);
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
    worker.ops.fill(
        Float.NEGATIVE_INFINITY, scores + key * stride + fromQuery * FLOAT, toQuery - fromQuery);
  }

  /** [the block's queries, its keys] within a bias or its gradient. */
  private Matrix biasOf(Tensor bias) {
    long row = bias.columns() * FLOAT;
    long first =
        bias.address() + ((long) firstQuery * inputs.heads() + head) * row + skippedKeys * FLOAT;
    return new Matrix(first, inputs.heads() * row, FLOAT);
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
      for (int j = 0; j < keys; j++) {
        worker.ops.dropout(block + j * stride, dropout, first + j, step, block + j * stride, lanes);
      }
    }
  }

  /** block[j, i] = row j of x · the block's row i of {@code byQuery}. */
  private void dotRows(Matrix x, int firstRow, int rows, Matrix byQuery, long block) {
    worker.packing.transpose(
        byQuery.at(firstQuery, column), byQuery.rowStride(), queries, size, panel, stride);
    worker
        .product
        .of(x.at(firstRow, column), x.rowStride(), FLOAT, rows, size)
        .times(panel, stride, lanes)
        .writeTo(block, stride);
  }

  /** The block's row i of {@code byQuery} = Σ block[j, i] · row j of x. */
  private void weighRows(long block, int rows, Matrix x, int firstRow, Matrix byQuery) {
    worker
        .product
        .of(block, FLOAT, stride, queries, rows)
        .times(x.at(firstRow, column), x.rowStride(), size)
        .writeTo(byQuery.at(firstQuery, column), byQuery.rowStride());
  }

  /** Row j of the target gets Σ block[j, i] · the block's row i of {@code byQuery}. */
  private void weighQueries(
      long block, int rows, Matrix byQuery, long target, long targetRow, boolean add) {
    worker
        .product
        .of(block, stride, FLOAT, rows, queries)
        .times(byQuery.at(firstQuery, column), byQuery.rowStride(), size)
        .into(target, targetRow, add, 0);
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
