package dev.stemma.bench.suites;

import static dev.stemma.bench.suites.Case.memory;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AdamStep;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Normalized;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.RowSegments;
import dev.stemma.tensor.spi.Strided;
import dev.stemma.tensor.spi.Unary;
import dev.stemma.tensor.spi.View;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The operations that do little arithmetic on each element, so that memory should bound them. */
record RowCases(CaseShapes shapes) {
  private static final Dropout DROPOUT = new Dropout(0.1f, 1);

  /** The table that rows are taken from has this many for each piece of the batch. */
  private static final int TABLE_FACTOR = 8;

  List<Case> all() {
    return List.of(
        memory("fill", this::fill),
        memory("copy of columns", this::copyColumns),
        memory("copy, transposed", this::transpose),
        memory("unary GELU", this::unary),
        memory("map, GELU's gradient", this::map),
        memory("binary, adding", this::binary),
        memory("reduce, summing", this::reduce),
        memory("argmaxRows", this::argmaxRows),
        memory("topK", this::topK),
        memory("dequantize", this::dequantize),
        memory("addColumnSums", this::addColumnSums),
        memory("dropout", this::dropout),
        memory("gather, embedding lookup", f -> lookup(f, false)),
        memory("scatterAdd, its backward pass", f -> lookup(f, true)),
        memory("segmentSum, pooling", this::segmentSum),
        memory("addNorm", this::addNorm),
        memory("addNormBackward", this::addNormBackward),
        memory("activationBackward GELU", this::activationBackward),
        memory("addNorm in a layer", this::layerAddNorm),
        memory("addNormBackward in a layer", this::layerAddNormBackward),
        memory("softmaxCrossEntropy", this::softmaxCrossEntropy),
        memory("addSquares", this::addSquares),
        memory("adamW, one layer", this::denseAdamW),
        memory("adamW, touched rows", this::lazyAdamW));
  }

  private int[] narrow() {
    return new int[] {shapes.pieceCount(), shapes.hidden()};
  }

  private int[] wide() {
    return new int[] {shapes.pieceCount(), shapes.inner()};
  }

  private int[] layerWeights() {
    return new int[] {12 * shapes.hidden(), shapes.hidden()};
  }

  private int[] table() {
    return new int[] {TABLE_FACTOR * shapes.pieceCount(), shapes.hidden()};
  }

  private long narrowBytes() {
    return (long) shapes.pieceCount() * shapes.hidden() * Float.BYTES;
  }

  private Runnable fill(Fixture f) {
    Tensor x = f.output(wide());
    return () -> f.device.fill(x, 1);
  }

  private Runnable copyColumns(Fixture f) {
    Strided from = Strided.columnsOf(f.uncounted(wide()), shapes.hidden());
    Strided to = Strided.columnsOf(f.output(narrow()), 0);
    f.countBytes(narrowBytes(), 1);
    int rows = shapes.pieceCount();
    return () -> f.device.copy(from, to, rows, shapes.hidden());
  }

  private Runnable transpose(Fixture f) {
    int rows = shapes.pieceCount();
    Strided from = Strided.columnsOf(f.input(shapes.hidden(), rows), 0).transposed();
    Strided to = Strided.columnsOf(f.output(narrow()), 0);
    return () -> f.device.copy(from, to, rows, shapes.hidden());
  }

  private Runnable unary(Fixture f) {
    Tensor x = f.input(wide());
    Tensor y = f.output(wide());
    return () -> f.device.unary(Unary.GELU, x, y);
  }

  private Runnable map(Fixture f) {
    Tensor x = f.input(wide());
    Tensor dY = f.input(wide());
    Tensor dX = f.output(wide());
    return () -> f.device.map(Unary.GELU.gradient(), View.of(dX), View.of(dY), View.of(x));
  }

  private Runnable binary(Fixture f) {
    Tensor a = f.input(narrow());
    Tensor b = f.input(narrow());
    Tensor y = f.output(narrow());
    return () -> f.device.binary(Binary.ADD, a, b, y);
  }

  private Runnable reduce(Fixture f) {
    Tensor x = f.input(narrow());
    Tensor y = f.output(x.rows(), 1);
    return () ->
        f.device.reduce(Reduction.SUM, Unary.IDENTITY.formula(), View.of(y), false, View.of(x));
  }

  private Runnable argmaxRows(Fixture f) {
    Tensor x = f.input(narrow());
    Tensor y = f.indices(x.rows());
    return () -> f.device.argmaxRows(x, y);
  }

  private Runnable topK(Fixture f) {
    Tensor x = f.input(narrow());
    Tensor values = f.output(x.rows(), 4);
    Tensor indices = f.indices(4 * x.rows());
    return () -> f.device.topK(x, values, indices);
  }

  private Runnable activationBackward(Fixture f) {
    Tensor x = f.activations(wide());
    Tensor bias = f.input(x.columns());
    Tensor dY = f.activations(wide());
    Tensor dX = f.activations(wide());
    Tensor dBias = f.updated(x.columns());
    return () -> f.device.activationBackward(Unary.GELU, x, bias, dY, dX, dBias);
  }

  private Runnable layerAddNorm(Fixture f) {
    Tensor x = f.activations(narrow());
    Tensor residual = f.input(narrow());
    Tensor row = f.input(x.columns());
    Tensor y = f.output(narrow());
    return () ->
        f.device.addNorm(
            x,
            x.type() == ElementType.BF16 ? row : null,
            DROPOUT,
            residual,
            row,
            row,
            1e-5f,
            null,
            y);
  }

  private Runnable layerAddNormBackward(Fixture f) {
    Tensor dY = f.input(narrow());
    Normalized kept = new Normalized(f.input(narrow()), f.input(dY.rows()));
    Tensor gain = f.input(dY.columns());
    Tensor dX = f.activations(narrow());
    Tensor dResidual = f.output(narrow());
    Tensor dGain = f.updated(dY.columns());
    Tensor dBias = f.updated(dY.columns());
    return () ->
        f.device.addNormBackward(dY, kept, gain, DROPOUT, dX, null, dResidual, dGain, dBias);
  }

  private Runnable dequantize(Fixture f) {
    Tensor x = f.scope.allocate(ElementType.I8, wide());
    x.set(f.uncounted(wide()).toArray());
    f.countBytes(x.size(), 1);
    Tensor y = f.output(wide());
    return () -> f.device.dequantize(x, null, y);
  }

  private Runnable addColumnSums(Fixture f) {
    Tensor x = f.input(wide());
    Tensor y = f.updated(x.columns());
    return () -> f.device.addColumnSums(x, y);
  }

  private Runnable dropout(Fixture f) {
    Tensor x = f.input(narrow());
    Tensor y = f.output(narrow());
    return () -> f.device.dropout(x, DROPOUT, y);
  }

  private Runnable lookup(Fixture f, boolean backward) {
    int n = shapes.pieceCount();
    View table = View.of(f.uncounted(table()));
    View batch = View.of(f.input(narrow()));
    f.countBytes(narrowBytes(), backward ? 2 : 1);
    View ids = View.of(f.distinctIndices(n, table.size(0)), n, 1).expand(narrow());
    return backward
        ? () -> f.device.scatterAdd(batch, 0, ids, table)
        : () -> f.device.gather(table, 0, ids, batch);
  }

  /** Each word has one piece. */
  private Runnable segmentSum(Fixture f) {
    int n = shapes.pieceCount();
    Tensor pieces = f.input(narrow());
    Tensor words = f.output(narrow());
    Tensor starts = f.scope.ofInts(IntStream.rangeClosed(0, n).toArray());
    Tensor inOrder = starts.region(0, n);
    RowSegments groups = new RowSegments(inOrder, starts, inOrder, f.scope.filled(1, n));
    return () -> f.device.segmentSum(pieces, groups, words, false);
  }

  private Runnable addNorm(Fixture f) {
    Tensor x = f.input(narrow());
    Tensor residual = f.input(narrow());
    Tensor gain = f.input(x.columns());
    Tensor bias = f.input(x.columns());
    Normalized kept = new Normalized(f.output(narrow()), f.output(x.rows()));
    Tensor y = f.output(narrow());
    return () -> f.device.addNorm(x, null, DROPOUT, residual, gain, bias, 1e-12f, kept, y);
  }

  private Runnable addNormBackward(Fixture f) {
    Tensor dY = f.input(narrow());
    Normalized kept = new Normalized(f.input(narrow()), f.input(dY.rows()));
    Tensor gain = f.input(dY.columns());
    Tensor dX = f.output(narrow());
    Tensor dResidual = f.output(narrow());
    Tensor dGain = f.updated(dY.columns());
    Tensor dBias = f.updated(dY.columns());
    return () ->
        f.device.addNormBackward(dY, kept, gain, DROPOUT, dX, null, dResidual, dGain, dBias);
  }

  private Runnable softmaxCrossEntropy(Fixture f) {
    Tensor logits = f.input(shapes.wordCount(), shapes.mostWords());
    Tensor targets = f.scope.ofInts(new int[logits.rows()]);
    Tensor losses = f.output(logits.rows());
    Tensor dLogits = f.output(logits.shape());
    return () -> f.device.softmaxCrossEntropy(logits, targets, losses, dLogits);
  }

  private Runnable addSquares(Fixture f) {
    Tensor x = f.input(layerWeights());
    Tensor total = f.updated(1);
    return () -> f.device.addSquares(x, null, total);
  }

  private Runnable denseAdamW(Fixture f) {
    return adamW(f, () -> f.updated(layerWeights()), null);
  }

  private Runnable lazyAdamW(Fixture f) {
    f.countBytes(4 * narrowBytes(), 2);
    Tensor rows = f.distinctIndices(shapes.pieceCount(), table()[0]);
    return adamW(f, () -> f.uncounted(table()), rows);
  }

  private static Runnable adamW(Fixture f, Supplier<Tensor> tensors, @Nullable Tensor rows) {
    var state = new AdamStep.State(tensors.get(), tensors.get(), tensors.get(), tensors.get());
    // The first call zeroes the gradients. With the usual betas the moments would soon be
    // subnormal.
    AdamStep step = new AdamStep(1e-9f, 0.99999f, 0.99999f, 1e-8f, 0.01f, 5, 1000);
    Tensor squaredNorm = f.scope.filled(1, 1);
    return () -> f.device.adamW(step, state, rows, squaredNorm);
  }
}
