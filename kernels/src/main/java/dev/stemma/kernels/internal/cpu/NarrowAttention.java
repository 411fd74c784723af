package dev.stemma.kernels.internal.cpu;

import static dev.stemma.kernels.internal.cpu.NativeFunction.bits;
import static dev.stemma.kernels.internal.cpu.NativeMemory.FLOAT;

import dev.stemma.kernels.internal.cpu.Packer.Panels;
import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Series;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Primitive;
import java.util.Objects;

/**
 * The forward pass of attention over a long sequence, with both products in 16 bits. A head's keys
 * and values are packed once, as weights would be, and the queries pass over them in bands.
 */
final class NarrowAttention {
  /** For fewer queries or keys, rounding costs what the products gain. */
  private static final int SHORTEST = 96;

  private static final int BAND = Product.BAND;
  private static final Loops.Description MAXIMA = () -> maxima(false);
  private static final Loops.Description BIASED_MAXIMA = () -> maxima(true);
  private static final Loops.Description TERMS = () -> terms(false);
  private static final Loops.Description TERMS_IN_BF16 = () -> terms(true);

  private final Worker worker;
  private final AttentionInputs inputs;
  private final Packer packer;
  private final boolean inBf16;
  private final Routine maxima;
  private final Routine terms;
  private final Matrix y;
  private final Matrix logSums;

  NarrowAttention(
      Worker worker, Kernels kernels, AttentionInputs inputs, Tensor y, Tensor logSums) {
    this.worker = worker;
    this.inputs = inputs;
    this.y = Matrix.of(y);
    this.logSums = Matrix.of(logSums);
    PairKernels pairs = Objects.requireNonNull(kernels.pairs(kernels.fastestShallow()));

    packer = new PairPacker(pairs, worker, kernels.panelColumns(), worker.left);
    inBf16 = !pairs.hasScales();
    maxima = kernels.loops().get(inputs.bias() == null ? MAXIMA : BIASED_MAXIMA);
    terms = kernels.loops().get(inBf16 ? TERMS_IN_BF16 : TERMS);
  }

  /** Whether it is long, and each query sees all keys with nothing added but a bias. */
  static boolean suits(AttentionInputs inputs, int sequence) {
    int queries = inputs.queries().length(sequence);
    int keys = inputs.keys().length(sequence);
    return Math.min(queries, keys) >= SHORTEST
        && inputs.sees(sequence, 0, keys - 1)
        && inputs.sees(sequence, queries - 1, 0)
        && inputs.relative() == null
        && !inputs.dropout().isActive();
  }

  /** Takes the scores, their rows' maxima, and the bias with its factor. */
  private static Loop maxima(boolean biased) {
    Loop f = Loop.ofRows("row maxima");
    Loop.Pointer scores = f.pointer();
    Loop.Pointer maxima = f.pointer();
    Expression score = scores.load();
    if (biased) {
      score = f.input().fma(f.scalar(), score);
      scores.store(score);
    }
    maxima.reduce(Primitive.MAX, score);
    return f;
  }

  /** Takes the scores, their rows' maxima, a factor, and the places of the terms and their sums. */
  private static Loop terms(boolean inBf16) {
    Loop f = Loop.ofRows("softmax's terms of rows");
    Expression power = f.input().sub(f.pointer().perRow()).mul(f.scalar());
    Expression least = Expression.of(ColumnSoftmax.LOWEST_LOG_PROBABILITY * Series.LOG2_E);
    Expression term = Series.coarseTwoToThe(least.apply(Primitive.MAX, power));
    if (inBf16) {
      f.pointer().storeBf16(term);
    } else {
      f.output(term);
    }
    f.pointer().reduce(Primitive.ADD, term);
    return f;
  }

  void forward(int sequence, int firstHead, int heads) {
    int size = inputs.headSize();
    int keys = inputs.keys().length(sequence);
    int firstKey = inputs.keys().start(sequence);
    int end = inputs.queries().start(sequence + 1);
    int padded = 2 * Packing.grouped(packer.steps(keys));
    long stride = (padded | Packing.GROUP) * FLOAT;
    long keyWords = packer.words(size, keys);
    long valueWords = packer.words(keys, size);
    long greatest =
        worker.scratch.reserve(2 * BAND + keyWords + valueWords + BAND * stride / FLOAT);
    long sums = greatest + BAND * FLOAT;
    long room = sums + BAND * FLOAT;
    Panels k = packer.panels(room, size, keys);
    Panels v = packer.panels(room + keyWords * FLOAT, keys, size);
    Matrix scores = new Matrix(room + (keyWords + valueWords) * FLOAT, stride, FLOAT);
    long factor = bits(inputs.scale() * Series.LOG2_E);
    for (int head = firstHead; head < firstHead + heads; head++) {
      int column = head * size;
      Matrix bias =
          inputs.bias() == null
              ? new Matrix(0, 0, 0)
              : AttentionBlock.ofHead(inputs.bias(), inputs.heads(), head);
      packer.right(
          worker, Matrix.of(inputs.k()).from(firstKey, column).transposed(), size, keys, k);
      packer.right(worker, Matrix.of(inputs.v()).from(firstKey, column), keys, size, v);
      for (int row = inputs.queries().start(sequence); row < end; row += BAND) {
        int rows = Math.min(BAND, end - row);
        Matrix queries = packer.left(Matrix.of(inputs.q()).from(row, column), rows, size);
        multiply(queries, rows, size, k, keys, scores);
        Matrix added = bias.from(row, 0);
        long first = scores.address();
        maxima.call(
            keys,
            rows,
            first,
            stride,
            greatest,
            FLOAT,
            added.address(),
            added.rowStride(),
            bits(1 / inputs.scale()),
            0);
        for (int i = 0; padded > keys && i < rows; i++) {
          worker.ops.fill(Float.NEGATIVE_INFINITY, scores.at(i, keys), padded - keys);
        }
        terms.call(
            padded, rows, first, stride, greatest, FLOAT, factor, first, stride, sums, FLOAT);
        worker.softmax.finish(rows, inputs.scale(), greatest, sums);
        for (int i = 0; i < rows; i++) {
          NativeMemory.set(logSums.at(row + i, head), NativeMemory.get(greatest + i * FLOAT));
        }
        multiply(
            inBf16 ? scores : packer.left(scores, rows, keys),
            rows,
            keys,
            v,
            size,
            y.from(row, column));
        worker.softmax.scaleRows(y.from(row, column), rows, size, sums);
      }
    }
  }

  private void multiply(Matrix left, int rows, int depth, Panels b, int columns, Matrix c) {
    Product product = worker.product;
    product.of(left.address(), left.rowStride(), FLOAT, rows, packer.steps(depth));
    product.rowScales = Packer.rowScales(left, rows);
    for (int column = 0; column < columns; column += packer.panel) {
      packer
          .times(product, b, column, columns)
          .into(packer.microKernel(worker), c.at(0, column), c.rowStride(), false, 0);
    }
  }
}
