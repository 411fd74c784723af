package dev.stemma.kernels.internal.cpu;


import dev.stemma.kernels.internal.cpu.portable.PortableKernels;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.AdamStep;
import dev.stemma.tensor.internal.Attention;
import dev.stemma.tensor.internal.Binary;
import dev.stemma.tensor.internal.Dropout;
import dev.stemma.tensor.internal.HostBackend;
import dev.stemma.tensor.internal.Normalized;
import dev.stemma.tensor.internal.Reduction;
import dev.stemma.tensor.internal.RowMix;
import dev.stemma.tensor.internal.Strided;
import dev.stemma.tensor.internal.Unary;
import org.jspecify.annotations.Nullable;

/** The fast CPU device. Each operation is handed to the class that implements its family. */
final class CpuDevice extends HostBackend {
  private final WorkerPool workers;
  private final Elementwise elementwise;
  private final RowSums rowSums;
  private final Gemm gemm;
  private final Norms norms;
  private final FusedAttention attention;
  private final Biaffine biaffine;
  private final Losses losses;
  private final AdamWKernel adamW;

  private final boolean bf16;
  private final Kernels kernels = new PortableKernels();

  CpuDevice(int threads) {
    this(threads, false);
  }

  CpuDevice(int threads, boolean bf16) {
    super(HugePages::advise);
    this.bf16 = bf16;
    workers = new WorkerPool(threads, kernels, pool());
    elementwise = new Elementwise(workers);
    rowSums = new RowSums(workers);
    gemm = new Gemm(workers, pool(), bf16);
    norms = new Norms(workers);
    attention = new FusedAttention(workers);
    biaffine = new Biaffine(workers);
    losses = new Losses(workers);
    adamW = new AdamWKernel(workers, pool());
  }

  @Override
  public String name() {
    return CpuProvider.NAME;
  }

  @Override
  public String description() {
    return kernels.description()
        + " on "
        + workers.size()
        + (workers.size() == 1 ? " thread" : " threads")
        + (bf16 ? ", bf16 products" : "");
  }

  @Override
  public void close() {
    workers.close();
    super.close();
  }

  @Override
  public void fill(Tensor x, float value) {
    elementwise.fill(x, value);
  }

  @Override
  public void copy(Strided from, Strided to, int rows, int columns) {
    elementwise.copy(from, to, rows, columns);
  }

  @Override
  public void map(Unary f, Tensor x, Tensor y) {
    elementwise.map(f, x, y);
  }

  @Override
  public void mapBackward(Unary f, Tensor x, Tensor dY, Tensor dX) {
    elementwise.mapBackward(f, x, dY, dX);
  }

  @Override
  public void combine(Binary f, Tensor a, Tensor b, Tensor y) {
    elementwise.combine(f, a, b, y);
  }

  @Override
  public void reduceRows(Reduction f, Tensor x, Tensor y) {
    rowSums.reduceRows(f, x, y);
  }

  @Override
  public void addColumnSums(Tensor x, Tensor y) {
    rowSums.addColumnSums(x, y);
  }

  @Override
  public void dropout(Tensor x, Dropout dropout, Tensor y) {
    elementwise.dropout(x, dropout, y);
  }

  @Override
  public void mixRows(Tensor source, RowMix mix, Tensor target, boolean add) {
    rowSums.mixRows(source, mix, target, add);
  }

  @Override
  public void matmul(
      Tensor a, boolean transposeA, Tensor b, boolean transposeB, Tensor c, boolean add) {
    gemm.matmul(a, transposeA, b, transposeB, c, add);
  }

  @Override
  public void linear(
      Tensor x,
      Tensor weight,
      @Nullable Tensor bias,
      Unary f,
      @Nullable Tensor preactivation,
      Tensor y) {
    gemm.linear(x, weight, bias, f, preactivation, y);
  }

  @Override
  public Tensor pack(Scope scope, Tensor weight) {
    return gemm.pack(scope, weight);
  }

  @Override
  public void addNorm(
      Tensor x,
      Dropout dropout,
      @Nullable Tensor residual,
      Tensor gain,
      Tensor bias,
      float epsilon,
      @Nullable Normalized kept,
      Tensor y) {
    norms.forward(x, dropout, residual, gain, bias, epsilon, kept, y);
  }

  @Override
  public void addNormBackward(
      Tensor dY,
      Normalized kept,
      Tensor gain,
      Dropout dropout,
      Tensor dX,
      @Nullable Tensor dResidual,
      Tensor dGain,
      Tensor dBias) {
    norms.addParameterGradients(dY, kept, dGain, dBias);
    norms.backward(dY, kept, gain, dropout, dX, dResidual);
  }

  @Override
  public void attention(Attention inputs, Tensor y, Tensor logSums) {
    attention.forward(inputs, y, logSums);
  }

  @Override
  public void attentionBackward(
      Attention inputs,
      Tensor y,
      Tensor logSums,
      Tensor dY,
      Tensor dQkv,
      Attention.@Nullable RelativeGradients dRelative) {
    if (dRelative != null) {
      fill(dRelative.keys(), 0);
    }
    attention.backward(inputs, y, logSums, dY, dQkv, dRelative);
  }

  @Override
  public void biaffineArcs(Tensor left, Tensor right, Offsets sentences, Tensor scores) {
    biaffine.arcs(left, right, sentences, scores);
  }

  @Override
  public void biaffineArcsBackward(
      Tensor left, Tensor right, Offsets sentences, Tensor dScores, Tensor dLeft, Tensor dRight) {
    biaffine.arcsBackward(left, right, sentences, dScores, dLeft, dRight);
  }

  @Override
  public void biaffineLabels(Tensor left, Tensor right, Tensor scores) {
    biaffine.labels(left, right, scores);
  }

  @Override
  public void biaffineLabelsBackward(
      Tensor left, Tensor right, Tensor dScores, Tensor dLeft, Tensor dRight) {
    biaffine.labelsBackward(left, right, dScores, dLeft, dRight);
  }

  @Override
  public void softmaxCrossEntropy(Tensor logits, Tensor targets, Tensor losses, Tensor dLogits) {
    this.losses.softmax(logits, targets, losses, dLogits);
  }

  @Override
  public void sigmoidCrossEntropy(Tensor logits, Tensor targets, Tensor losses, Tensor dLogits) {
    this.losses.sigmoid(logits, targets, losses, dLogits);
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
