package dev.stemma.kernels.internal.cuda;

import dev.stemma.kernels.internal.EventTimer;
import dev.stemma.kernels.internal.collective.Nccl;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.RoundedCopies;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AdamStep;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Communicator;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.MemoryPool;
import dev.stemma.tensor.spi.Normalized;
import dev.stemma.tensor.spi.PackedMatrix;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.RowSegments;
import dev.stemma.tensor.spi.Unary;
import dev.stemma.tensor.spi.View;
import java.lang.foreign.MemorySegment;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An NVIDIA card. Each operation queues a kernel or two on one stream and returns; the host waits
 * only to read a download, synchronize, time work or free memory, or when the staging ring is full.
 */
final class CudaDevice implements Backend, EventTimer {
  /** About as many blocks as a large card runs at once. */
  private static final int MOST_BLOCKS_FOR_A_SUM = 1024;

  /** The rows and columns by which a kernel walks over a tensor. */
  private record Walk(int rows, int columns) {
    /** For work on single elements. As one long row, a tensor is whole quads whatever its width. */
    static Walk flat(Tensor x) {
      return x.size() <= Integer.MAX_VALUE ? new Walk(1, (int) x.size()) : byRows(x);
    }

    static Walk byRows(Tensor x) {
      return new Walk(x.rows(), x.columns());
    }

    static Walk chosen(Tensor x, @Nullable Tensor rows) {
      return rows == null ? flat(x) : new Walk(rows.columns(), x.columns());
    }

    long elements() {
      return (long) rows * columns;
    }

    Grid quads() {
      return Grid.ofQuads(rows, columns);
    }
  }

  private final Gpu gpu;
  private final Precision precision;
  private final Precision arithmetic;
  private final CudaProducts products;
  private final CudaStrided strided;
  private final String description;

  CudaDevice(
      Gpu gpu, Precision precision, Precision arithmetic, CudaGemm gemm, String description) {
    this.gpu = gpu;
    this.products = new CudaProducts(gpu, gemm, arithmetic == Precision.BF16);
    this.arithmetic = arithmetic;
    this.strided = new CudaStrided(this, gpu);
    this.precision = precision;
    this.description = description;
  }

  @Override
  public String name() {
    return CudaProvider.NAME;
  }

  @Override
  public String description() {
    return description;
  }

  @Override
  public Precision precision() {
    return precision;
  }

  @Override
  public Traits traits() {
    return new Traits(true, 16_384, 1);
  }

  @Override
  public Precision arithmetic() {
    return arithmetic;
  }

  @Override
  public CudaDevice withArithmetic(Precision wanted) {
    return new CudaDevice(gpu, precision, gpu.nearest(wanted), products.gemm(), description);
  }

  @Override
  public ElementType activationType() {
    return products.inBf16() ? ElementType.BF16 : ElementType.F32;
  }

  Gpu gpu() {
    return gpu;
  }

  @Override
  public MemoryPool pool() {
    return gpu.pool();
  }

  @Override
  public Communicator communicator(ProcessGroup group) {
    return Nccl.open(group, gpu.forNccl());
  }

  @Override
  public void upload(MemorySegment from, Tensor to) {
    gpu.upload(from, to);
  }

  @Override
  public void download(Tensor from, MemorySegment to) {
    downloadLater(from, to).run();
  }

  @Override
  public Runnable downloadLater(Tensor from, MemorySegment to) {
    return gpu.checks().after(gpu.download(from, to));
  }

  @Override
  public void synchronize() {
    gpu.checks().after(gpu::synchronize).run();
  }

  @Override
  public void verify(Tensor number, DoubleConsumer check) {
    gpu.checks().add(number, check);
  }

  @Override
  public double elapsedMillis(Runnable work) {
    return gpu.elapsedMillis(work);
  }

  @Override
  public void close() {
    lock()
        .atOnce(
            () -> {
              if (!gpu.isClosed()) {
                try (gpu;
                    CudaGemm _ = products.gemm()) {
                  gpu.synchronize();
                }
              }
            });
  }

  @Override
  public void map(Formula f, View y, View... x) {
    strided.map(f, y, x);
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

  private void unary(
      Unary f,
      Tensor x,
      @Nullable Tensor bias,
      Dropout dropout,
      @Nullable Tensor preactivation,
      Tensor y) {
    Walk walk = bias == null && dropout.rowIndices() == null ? Walk.flat(x) : Walk.byRows(x);
    gpu.launch(Kernel.BIAS_ACTIVATION, f.formula())
        .reads(x)
        .typeOf(x)
        .reads(bias)
        .writes(preactivation)
        .writes(y)
        .typeOf(y)
        .ints(walk.rows, walk.columns)
        .dropout(dropout)
        .run(walk.quads());
  }

  @Override
  public void argmaxRows(Tensor x, Tensor y) {
    gpu.launch(Kernel.ARGMAX_ROWS)
        .reads(x)
        .writes(y)
        .ints(x.rows(), x.columns())
        .run(Grid.ofWarps(x.rows()));
  }

  @Override
  public void addColumnSums(Tensor x, Tensor y) {
    biasAndActivationBackward(Unary.IDENTITY, x, null, Dropout.NONE, x, x, null, y);
  }

  @Override
  public void activationBackward(
      Unary f, Tensor x, @Nullable Tensor bias, Tensor dY, Tensor dX, @Nullable Tensor dBias) {
    activationBackward(f, x, bias, Dropout.NONE, dY, dX, dBias);
  }

  /** The layer's two products read dX next, so in bf16 they get their copy of it. */
  @Override
  public void activationBackward(
      Unary f,
      Tensor x,
      @Nullable Tensor bias,
      Dropout dropout,
      Tensor dY,
      Tensor dX,
      @Nullable Tensor dBias) {
    biasAndActivationBackward(f, x, bias, dropout, dY, dX, operandOrNull(dX), dBias);
  }

  private void biasAndActivationBackward(
      Unary f,
      Tensor x,
      @Nullable Tensor bias,
      Dropout dropout,
      Tensor dY,
      Tensor dX,
      @Nullable Tensor copied,
      @Nullable Tensor dBias) {
    boolean identity = f == Unary.IDENTITY;
    gpu.launch(Kernel.BIAS_ACTIVATION_BACKWARD, f.formula())
        .reads(identity ? null : x)
        .typeOf(x)
        .reads(bias)
        .reads(dY)
        .typeOf(dY)
        .writes(identity && dX.equals(dY) && !dropout.isActive() ? null : dX)
        .typeOf(dX)
        .writesCopyOf(copied)
        .writes(dBias)
        .ints(dY.rows(), dY.columns())
        .dropout(dropout)
        .run(Grid.ofStrips(dY.rows(), dY.columns()));
  }

  /** The tensor, if a product would have to round it first. */
  private @Nullable Tensor operandOrNull(Tensor x) {
    return products.inBf16() && x.type() == ElementType.F32 ? x : null;
  }

  @Override
  public void topK(Tensor x, Tensor values, Tensor indices) {
    gpu.launch(Kernel.TOP_K)
        .reads(x)
        .writes(values)
        .writes(indices)
        .ints(x.rows(), x.columns(), values.columns())
        .run(Grid.ofWarps(x.rows()));
  }

  @Override
  public void dropout(Tensor x, Dropout dropout, Tensor y) {
    Walk walk = dropout.rowIndices() == null ? Walk.flat(x) : Walk.byRows(x);
    gpu.launch(Kernel.DROPOUT)
        .reads(x)
        .typeOf(x)
        .writes(y)
        .typeOf(y)
        .ints(walk.rows, walk.columns)
        .dropout(dropout)
        .run(walk.quads());
  }

  @Override
  public void segmentSum(Tensor source, RowSegments segments, Tensor target, boolean add) {
    long width = target.columns();
    gpu.launch(Kernel.SEGMENT_SUM)
        .reads(source, 0, segments.sources().size() * width)
        .reads(segments.targets())
        .reads(segments.starts())
        .reads(segments.sources())
        .reads(segments.weights())
        .writes(target, 0, (add ? 2 : 1) * width * segments.groups())
        .ints(segments.groups(), target.columns())
        .flag(add)
        .run(Grid.ofQuads(segments.groups(), target.columns()));
  }

  @Override
  public void matmul(
      Tensor a, boolean transposeA, Tensor b, boolean transposeB, Tensor c, boolean add) {
    products.multiply(a, transposeA, b, transposeB, c, add);
  }

  @Override
  public void batchedMatmul(
      Tensor a, boolean transposeA, Tensor b, boolean transposeB, Tensor c, boolean add) {
    products.multiplyEach(a, transposeA, b, transposeB, c, add);
  }

  @Override
  public void linear(
      Tensor x,
      Tensor weight,
      @Nullable Tensor bias,
      Unary f,
      @Nullable Tensor preactivation,
      Tensor y) {
    linear(x, weight, bias, f, Dropout.NONE, preactivation, y);
  }

  @Override
  public void linear(
      Tensor x,
      Tensor weight,
      @Nullable Tensor bias,
      Unary f,
      Dropout dropout,
      @Nullable Tensor preactivation,
      Tensor y) {
    Tensor sums = preactivation != null && y.type() == ElementType.BF16 ? preactivation : y;
    products.multiply(x, false, weight, true, sums, false);
    if (bias != null || f != Unary.IDENTITY || dropout.isActive() || preactivation != null) {
      unary(f, sums, bias, dropout, sums.equals(y) ? preactivation : null, y);
    }
  }

  @Override
  public void dequantize(Tensor x, @Nullable Tensor rows, Tensor y) {
    if (x.type() == ElementType.BF16 && rows == null) {
      unary(Unary.IDENTITY, x, y);
    } else {
      Backend.super.dequantize(x, rows, y);
    }
  }

  @Override
  public PackedMatrix pack(Scope scope, Tensor weight) {
    return products.pack(scope, weight);
  }

  /** A linear layer mostly follows, so in bf16 it gets its copy of y. */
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
    gpu.launch(Kernel.ADD_NORM)
        .reads(x)
        .typeOf(x)
        .reads(xBias)
        .reads(residual)
        .reads(gain)
        .reads(bias)
        .writes(kept == null ? null : kept.rows())
        .writes(kept == null ? null : kept.inverseDeviations())
        .writes(y)
        .writesCopyOf(operandOrNull(y))
        .ints(x.rows(), x.columns())
        .floats(epsilon)
        .dropout(dropout)
        .run(Grid.ofWarps(x.rows()));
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
    gpu.launch(Kernel.ADD_NORM_BACKWARD)
        .reads(dY)
        .reads(kept.rows())
        .reads(kept.inverseDeviations())
        .reads(gain)
        .writes(dX)
        .typeOf(dX)
        .writes(dResidual)
        .writes(dXBias)
        .writes(dGain)
        .writes(dBias)
        .ints(dY.rows(), dY.columns())
        .dropout(dropout)
        .run(Grid.ofPooledWarps(dY.rows()));
  }

  @Override
  public void attention(
      AttentionInputs inputs, @Nullable Tensor qkvBias, Tensor y, Tensor logSums) {
    if (!hasAttentionFor(y.type(), qkvBias)) {
      Backend.super.attention(inputs, qkvBias, y, logSums);
      return;
    }
    try (AttentionLaunches launches = new AttentionLaunches(gpu, this, inputs, qkvBias)) {
      launches.forward(y, logSums);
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
    if (!hasAttentionFor(y.type(), qkvBias)) {
      Backend.super.attentionBackward(inputs, qkvBias, y, logSums, dY, gradients);
      return;
    }
    try (AttentionLaunches launches = new AttentionLaunches(gpu, this, inputs, qkvBias)) {
      launches.backward(y, logSums, dY, gradients);
    }
  }

  /** Only the kernels for bf16 operands add a bias, and an older card has none of those. */
  private boolean hasAttentionFor(ElementType operands, @Nullable Tensor qkvBias) {
    return operands == ElementType.BF16 ? gpu.hasBf16() : qkvBias == null;
  }

  @Override
  public void pairwiseDots(Tensor left, Tensor right, Offsets sequences, Tensor scores) {
    try (AlignedRows aligned = new AlignedRows(gpu, this, left.columns())) {
      Tensor dependents = aligned.input(left);
      Tensor heads = aligned.input(right);
      int longest = sequences.longest();
      gpu.launch(arithmetic, Kernel.PAIRWISE_DOTS)
          .reads(dependents)
          .reads(heads)
          .writes(scores)
          .reads(sequences.starts())
          .ints(aligned.size(), longest)
          .floats(MASKED)
          .run(Grid.ofTiles(sequences.count(), longest, Math.ceilDiv(longest, Grid.TILE)));
    }
  }

  @Override
  public void pairwiseDotsBackward(
      Tensor left, Tensor right, Offsets sequences, Tensor dScores, Tensor dLeft, Tensor dRight) {
    try (AlignedRows aligned = new AlignedRows(gpu, this, left.columns())) {
      Tensor dependents = aligned.input(left);
      Tensor heads = aligned.input(right);
      Tensor dDependents = aligned.output(dLeft);
      Tensor dHeads = aligned.output(dRight);
      int slabs = Math.ceilDiv(aligned.size(), 2 * Grid.TILE);
      gpu.launch(arithmetic, Kernel.PAIRWISE_DOTS_BACKWARD)
          .reads(dependents)
          .reads(heads)
          .reads(dScores)
          .writes(dDependents)
          .writes(dHeads)
          .reads(sequences.starts())
          .ints(aligned.size(), sequences.longest())
          .run(Grid.ofTiles(sequences.count(), sequences.longest(), 2 * slabs));
      aligned.finish();
    }
  }

  @Override
  public void groupedDots(Tensor left, Tensor right, Tensor scores) {
    gpu.launch(Kernel.GROUPED_DOTS)
        .reads(left)
        .reads(right)
        .writes(scores)
        .ints(scores.rows(), scores.columns(), right.columns())
        .run(Grid.ofWarps(Math.toIntExact(scores.size())));
  }

  @Override
  public void groupedDotsBackward(
      Tensor left, Tensor right, Tensor dScores, Tensor dLeft, Tensor dRight) {
    gpu.launch(Kernel.GROUPED_DOTS_BACKWARD)
        .reads(left)
        .reads(right)
        .reads(dScores)
        .writes(dLeft)
        .writes(dRight)
        .ints(dScores.rows(), dScores.columns(), right.columns())
        .run(Walk.byRows(right).quads());
  }

  @Override
  public void softmaxCrossEntropy(Tensor logits, Tensor targets, Tensor losses, Tensor dLogits) {
    gpu.launch(Kernel.SOFTMAX_CROSS_ENTROPY)
        .reads(logits)
        .reads(targets)
        .writes(losses)
        .writes(dLogits)
        .ints(logits.rows(), logits.columns())
        .run(Grid.ofWarps(logits.rows()));
  }

  @Override
  public void addSquares(Tensor x, @Nullable Tensor rows, Tensor total) {
    Walk walk = Walk.chosen(x, rows);
    gpu.launch(Kernel.ADD_SQUARES)
        .reads(x, 0, walk.elements())
        .reads(rows)
        .writes(total)
        .ints(walk.rows, walk.columns)
        .run(Grid.ofBlocks(Math.min(walk.quads().x(), MOST_BLOCKS_FOR_A_SUM)));
  }

  @Override
  public void adamW(
      AdamStep step, AdamStep.State state, @Nullable Tensor rows, Tensor squaredNorm) {
    Walk walk = Walk.chosen(state.weights(), rows);
    gpu.launch(Kernel.ADAM_W)
        .updates(state.weights(), walk.elements())
        .updates(state.gradients(), walk.elements())
        .updates(state.firstMoments(), walk.elements())
        .updates(state.secondMoments(), walk.elements())
        .writes(rows == null && walk.rows == 1 ? roundedOrNull(state.weights()) : null)
        .reads(rows)
        .reads(squaredNorm)
        .ints(walk.rows, walk.columns)
        .floats(step.beta1(), step.beta2(), step.epsilon(), step.maxNorm())
        .floats(step.shrink(), step.stepSize(), step.secondCorrection())
        .run(walk.quads());
  }

  /** Where an update rounds the weights that products read, so that no step need do it. */
  private static @Nullable Tensor roundedOrNull(Tensor weights) {
    try {
      return RoundedCopies.isWanted(weights)
          ? RoundedCopies.renew(weights.region(0, (int) weights.size()))
          : null;
    } catch (OutOfDeviceMemoryException _) {
      return null;
    }
  }
}
