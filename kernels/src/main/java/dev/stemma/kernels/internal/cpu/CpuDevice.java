package dev.stemma.kernels.internal.cpu;

import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AdamStep;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.HostBackend;
import dev.stemma.tensor.spi.Normalized;
import dev.stemma.tensor.spi.PackedMatrix;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.RowSegments;
import dev.stemma.tensor.spi.Unary;
import dev.stemma.tensor.spi.View;
import org.jspecify.annotations.Nullable;

/** The fast CPU device. Each operation is handed to the class that implements its family. */
final class CpuDevice extends HostBackend implements Cloneable {
  private final WorkerPool workers;
  private final ElementKernels elementwise;
  private final CpuStrided strided;
  private final RowSums rowSums;
  private final Gemm gemm;
  private final NormKernels norms;
  private final FusedAttention attention;
  private final Biaffine biaffine;
  private final LossKernels losses;
  private final AdamWKernel adamW;

  private final Kernels kernels;
  private final Precision precision;

  /** Never AUTO, nor one that the kernels lack. In int8, only packed weights are multiplied so. */
  private Precision arithmetic;

  CpuDevice(Kernels kernels, int threads, Precision precision) {
    super(Pages.AVAILABLE ? Pages::allocate : HostBackend::allocateOffHeap);
    this.kernels = kernels;
    this.precision = precision;
    arithmetic = precision == Precision.AUTO ? Precision.FP32 : nearest(precision);
    workers = new WorkerPool(threads, kernels, pool());
    elementwise = new ElementKernels(workers);
    strided = new CpuStrided(this, workers, kernels.loops());
    rowSums = new RowSums(workers);
    gemm = new Gemm(kernels, workers);
    norms = new NormKernels(workers, kernels.loops());
    attention = new FusedAttention(workers, kernels);
    biaffine = new Biaffine(workers);
    losses = new LossKernels(workers, kernels.loops());
    adamW = new AdamWKernel(workers, kernels.loops());
  }

  @Override
  public String name() {
    return CpuProvider.NAME;
  }

  @Override
  public String description() {
    return kernels.description()
        + " on "
        + workers.cores()
        + (workers.cores() == 1 ? " thread" : " threads")
        + (precision == Precision.AUTO ? "" : ", " + nearest(precision) + " products");
  }

  @Override
  public Traits traits() {
    return new Traits(false, super.traits().batchPieces(), workers.cores());
  }

  @Override
  public Precision precision() {
    return precision;
  }

  @Override
  public Precision arithmetic() {
    return arithmetic;
  }

  @Override
  public CpuDevice withArithmetic(Precision wanted) {
    try {
      CpuDevice twin = (CpuDevice) clone(); // It shares the threads and the memory.
      twin.arithmetic = nearest(wanted);
      return twin;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public boolean hasInt8() {
    return kernels.bytes() != null;
  }

  @Override
  public boolean gainsByInt7() {
    return kernels.gainsByInt7();
  }

  private Precision nearest(Precision wanted) {
    return switch (wanted) {
      case FP32 -> wanted;
      case BF16, INT16 -> kernels.pairs(wanted) != null ? wanted : Precision.FP32;
      case INT8, INT7 -> kernels.bytes(wanted) != null ? wanted : Precision.FP32;
      case AUTO -> kernels.fastest();
    };
  }

  private Precision unpacked() {
    return arithmetic.isForInference() ? Precision.FP32 : arithmetic;
  }

  @Override
  public void close() {
    lock()
        .atOnce(
            () -> {
              workers.close();
              super.close();
            });
  }

  @Override
  public void map(Formula f, View y, View... x) {
    strided.map(f, y, x);
  }

  /** The commonest small operation, so it is spared the work on strides. */
  @Override
  public void fill(Tensor x, float value) {
    if (x.type() == ElementType.BF16) {
      super.fill(x, value);
      return;
    }
    long first = x.address();
    ElementKernels.forRuns(workers, x, (worker, at, n) -> worker.ops.fill(value, first + at, n));
  }

  @Override
  public void reduce(Reduction reduction, Formula f, View y, boolean add, View... x) {
    strided.reduce(reduction, f, y, add, x);
  }

  @Override
  public void gather(View x, int axis, View indices, View y) {
    strided.gather(x, axis, indices, y);
  }

  @Override
  public void scatterAdd(View x, int axis, View indices, View y) {
    strided.scatterAdd(x, axis, indices, y);
  }

  @Override
  public void parallelFor(int items, long elementsEach, Range range) {
    lock().awaitTurn();
    lock()
        .privately(() -> workers.split(items, elementsEach, (_, from, to) -> range.run(from, to)));
  }

  @Override
  public void topK(Tensor x, Tensor values, Tensor indices) {
    Comparisons.topK(workers, x, values, indices);
  }

  @Override
  public void argmaxRows(Tensor x, Tensor y) {
    Comparisons.argmaxRows(workers, x, y);
  }

  @Override
  public void dropout(Tensor x, Dropout dropout, Tensor y) {
    elementwise.dropout(x, dropout, y);
  }

  @Override
  public void segmentSum(Tensor source, RowSegments mix, Tensor target, boolean add) {
    rowSums.segmentSum(source, mix, target, add);
  }

  @Override
  public void matmul(
      Tensor a, boolean transposeA, Tensor b, boolean transposeB, Tensor c, boolean add) {
    if (unpacked() == Precision.FP32 && (transposeA ? a.rows() : a.columns()) == 1) {
      // A column times a row, such as the gradient of a weight by one example: a tile gains
      // nothing.
      View column = View.of(a, c.rows(), 1);
      reduce(
          Reduction.SUM,
          Binary.MULTIPLY.formula(),
          View.matrix(c),
          add,
          column,
          View.of(b, c.columns()));
    } else {
      gemm.matmul(unpacked(), a, transposeA, b, transposeB, c, add);
    }
  }

  @Override
  public void batchedMatmul(
      Tensor a, boolean transposeA, Tensor b, boolean transposeB, Tensor c, boolean add) {
    if (unpacked() == Precision.FP32 && SmallProducts.suit(b)) {
      SmallProducts.multiply(workers, a, transposeA, b, transposeB, c, add);
    } else {
      super.batchedMatmul(a, transposeA, b, transposeB, c, add);
    }
  }

  @Override
  public void linear(
      Tensor x,
      Tensor weight,
      @Nullable Tensor bias,
      Unary f,
      @Nullable Tensor preactivation,
      Tensor y) {
    gemm.linear(unpacked(), x, weight, bias, f, preactivation, y);
  }

  @Override
  public void dequantize(Tensor x, @Nullable Tensor rows, Tensor y) {
    if (x.type() == ElementType.I8 && hasInt8()) {
      gemm.dequantize(x, rows, y);
    } else {
      super.dequantize(x, rows, y);
    }
  }

  @Override
  public PackedMatrix pack(Scope scope, Tensor weight) {
    return gemm.pack(arithmetic, scope, weight);
  }

  @Override
  public void packedLinear(
      Tensor x, PackedMatrix weight, @Nullable Tensor bias, Unary f, Tensor y) {
    gemm.linear(x, weight, bias, f, y);
  }

  @Override
  public void addNorm(
      Tensor x,
      @Nullable Tensor xBias,
      Dropout dropout,
      @Nullable Tensor residual,
      Tensor gain,
      Tensor bias,
      float epsilon,
      @Nullable Normalized kept,
      Tensor y) {
    if (isPlain(x, xBias)) {
      norms.forward(x, dropout, residual, gain, bias, epsilon, kept, y);
    } else {
      super.addNorm(x, xBias, dropout, residual, gain, bias, epsilon, kept, y);
    }
  }

  @Override
  public void addNormBackward(
      Tensor dY,
      Normalized kept,
      Tensor gain,
      Dropout dropout,
      Tensor dX,
      @Nullable Tensor dXBias,
      @Nullable Tensor dResidual,
      @Nullable Tensor dGain,
      @Nullable Tensor dBias) {
    if (!isPlain(dX, dXBias)) {
      super.addNormBackward(dY, kept, gain, dropout, dX, dXBias, dResidual, dGain, dBias);
      return;
    }
    norms.backward(dY, kept, gain, dropout, dX, dResidual, dGain, dBias);
  }

  @Override
  public void attention(
      AttentionInputs inputs, @Nullable Tensor qkvBias, Tensor y, Tensor logSums) {
    if (isPlain(y, qkvBias)) {
      // Only inference is in int8, so no backward pass has to find the same scores again.
      attention.forward(inputs, arithmetic.isForInference(), y, logSums);
    } else {
      super.attention(inputs, qkvBias, y, logSums);
    }
  }

  @Override
  public void attentionBackward(
      AttentionInputs inputs,
      @Nullable Tensor qkvBias,
      Tensor y,
      Tensor logSums,
      Tensor dY,
      AttentionInputs.Gradients gradients) {
    if (isPlain(y, qkvBias)) {
      gradients.clearSums(this);
      attention.backward(inputs, y, logSums, dY, gradients);
    } else {
      super.attentionBackward(inputs, qkvBias, y, logSums, dY, gradients);
    }
  }

  /** Here a product adds its own bias and writes fp32, so no kernel takes anything else. */
  private static boolean isPlain(Tensor x, @Nullable Tensor bias) {
    return x.type() == ElementType.F32 && bias == null;
  }

  @Override
  public void pairwiseDots(Tensor left, Tensor right, Offsets sentences, Tensor scores) {
    biaffine.arcs(left, right, sentences, scores);
  }

  @Override
  public void pairwiseDotsBackward(
      Tensor left, Tensor right, Offsets sentences, Tensor dScores, Tensor dLeft, Tensor dRight) {
    biaffine.arcsBackward(left, right, sentences, dScores, dLeft, dRight);
  }

  @Override
  public void groupedDots(Tensor left, Tensor right, Tensor scores) {
    biaffine.labels(left, right, scores);
  }

  @Override
  public void groupedDotsBackward(
      Tensor left, Tensor right, Tensor dScores, Tensor dLeft, Tensor dRight) {
    biaffine.labelsBackward(left, right, dScores, dLeft, dRight);
  }

  @Override
  public void softmaxCrossEntropy(Tensor logits, Tensor targets, Tensor losses, Tensor dLogits) {
    this.losses.softmax(logits, targets, losses, dLogits);
  }

  @Override
  public void addSquares(Tensor x, @Nullable Tensor rows, Tensor total) {
    adamW.addSquares(x, rows, total);
  }

  @Override
  public void adamW(
      AdamStep step, AdamStep.State state, @Nullable Tensor rows, Tensor squaredNorm) {
    adamW.adamW(step, state, rows, squaredNorm);
  }
}
