package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AttentionInputs;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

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
  private final Matrix qkv;
  private final Matrix y;
  private final Matrix logSums;
  private final int size;
  private final int width;
  private final float scale;

  // Working memory.
  private final long perQuery; // [2, queries]
  private final long panel; // [size, queries]
  private final long scores; // [keys, queries]
  private final long dScores; // [keys, queries]
  private final long byDistance; // [keys + queries - 1, queries]

  // Where the block is.
  private int head;
  private int column;
  private int firstKey;
  private int keys;
  private int firstQuery;
  private int queries;
  private int lanes;
  private long stride;

  AttentionBlock(Worker worker, AttentionInputs inputs, Tensor y, Tensor logSums) {
    this.worker = worker;
    this.inputs = inputs;
    this.qkv = Matrix.of(inputs.qkv());
    this.y = Matrix.of(y);
    this.logSums = Matrix.of(logSums);
    this.size = inputs.headSize();
    this.width = inputs.width();
    this.scale = inputs.scale();
    long longest = inputs.sequences().longest();
    long row = QUERIES * FLOAT;
    perQuery = worker.scratch.reserve((2 + size + 3 * longest + QUERIES) * QUERIES);
    panel = perQuery + 2 * row;
    scores = panel + size * row;
    dScores = scores + longest * row;
    byDistance = dScores + longest * row;
  }

  /** Turns to the queries from the sequence's {@code first} on. */
  void moveTo(int sequence, int head, int first) {
    this.head = head;
    column = head * size;
    firstKey = inputs.sequences().start(sequence);
    keys = inputs.sequences().length(sequence);
    firstQuery = firstKey + first;
    queries = Math.min(QUERIES, keys - first);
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
    weighRows(scores, keys, qkv, firstKey, 2 * width + column, y);
  }

  void backward(Matrix dY, Matrix dQkv, AttentionInputs.@Nullable RelativeGradients dRelative) {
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
    dotRows(qkv, firstKey, 2 * width + column, keys, dY, dScores);
    drop(dScores);
    worker.softmax.backward(scores, dScores, keys, lanes, scale, expected);
    drop(scores);

    boolean add = firstQuery > firstKey;
    weighQueries(scores, keys, dY, dQkv.at(firstKey, 2 * width + column), dQkv.rowStride(), add);
    weighQueries(dScores, keys, qkv, dQkv.at(firstKey, width + column), dQkv.rowStride(), add);
    weighRows(dScores, keys, qkv, firstKey, width + column, dQkv);
    if (dRelative != null) {
      relativeBackward(Objects.requireNonNull(inputs.relative()), dRelative);
    }
  }

  private void score() {
    dotRows(qkv, firstKey, width + column, keys, qkv, scores);
    AttentionInputs.Relative relative = inputs.relative();
    if (relative != null) {
      addRelativeTerms(relative);
    }
  }

  private void drop(long block) {
    if (inputs.dropout().isActive()) {
      int first = inputs.firstDropoutIndex(firstQuery, head);
      int step = inputs.firstDropoutIndex(firstQuery + 1, head) - first;
      for (int j = 0; j < keys; j++) {
        worker.ops.dropout(
            block + j * stride, inputs.dropout(), first + j, step, block + j * stride, lanes);
      }
    }
  }

  /** block[j, i] = row j of x · the block's row i of {@code byQuery}. */
  private void dotRows(
      Matrix x, int firstRow, int firstColumn, int rows, Matrix byQuery, long block) {
    worker.packing.transpose(
        byQuery.at(firstQuery, column), byQuery.rowStride(), queries, size, panel, stride);
    worker
        .product
        .of(x.at(firstRow, firstColumn), x.rowStride(), FLOAT, rows, size)
        .times(panel, stride, lanes)
        .writeTo(block, stride);
  }

  /** The block's row i of {@code byQuery} = Σ block[j, i] · row j of x. */
  private void weighRows(
      long block, int rows, Matrix x, int firstRow, int firstColumn, Matrix byQuery) {
    worker
        .product
        .of(block, FLOAT, stride, queries, rows)
        .times(x.at(firstRow, firstColumn), x.rowStride(), size)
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
        column,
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
        byDistance,
        distances,
        Matrix.of(relative.keys()),
        first,
        column,
        Matrix.of(gradients.queries()));
    weighQueries(
        byDistance,
        distances,
        Matrix.of(relative.queries()),
        dKeys.at(first, column),
        dKeys.rowStride(),
        true);
  }
}
