package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Strided;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One call of attention, forward or backward, as launches of the attention*.ptx kernels. */
final class AttentionLaunches implements AutoCloseable {
  // The columns of a head that one warp takes.
  private static final int TWO_SLABS = 64;
  private static final int ONE_SLAB = 32;

  /** Few enough to keep the atomics on dKeys rare, and enough to keep the card busy. */
  private static final int SENTENCES_PER_WARP = 8;

  private final Gpu gpu;
  private final Backend device;
  private final AttentionInputs inputs;
  private final @Nullable Tensor qkvBias;
  private final Offsets sequences;
  private final AlignedRows aligned;

  AttentionLaunches(Gpu gpu, Backend device, AttentionInputs inputs, @Nullable Tensor qkvBias) {
    this.gpu = gpu;
    this.device = device;
    this.inputs = inputs;
    this.qkvBias = qkvBias;
    this.sequences = inputs.queries();
    this.aligned = new AlignedRows(gpu, device, inputs.headSize());
  }

  void forward(Tensor y, Tensor logSums) {
    Tensor terms = terms();
    Tensor output = aligned.output(y);
    attend(launch(Kernel.ATTENTION, terms).writes(output).writes(logSums), sequences);
    aligned.finish();
  }

  void backward(Tensor y, Tensor logSums, Tensor dY, AttentionInputs.Gradients to) {
    Tensor output = aligned.input(y);
    Tensor dOutput = aligned.input(dY);
    Tensor expected = aligned.temporary(logSums.shape());
    Tensor terms = terms();
    Tensor dTerms =
        terms == null || to.relative() == null ? to.bias() : aligned.temporary(terms.shape());
    if (dTerms != null && (to.bias() != null || hasWindow())) {
      device.fill(dTerms, 0);
    }
    attend(
        launch(Kernel.ATTENTION_BACKWARD_QUERIES, terms)
            .reads(output)
            .reads(logSums)
            .reads(dOutput)
            .writes(expected)
            .writes(dTerms)
            .writes(aligned.output(to.q().tensor()), aligned.offset(to.q()), elements(to.q())),
        sequences);
    attend(
        launch(Kernel.ATTENTION_BACKWARD_KEYS, terms)
            .reads(logSums)
            .reads(dOutput)
            .reads(expected)
            .writes(aligned.output(to.k().tensor()), aligned.offset(to.k()), elements(to.k()))
            .writes(aligned.output(to.v().tensor()), aligned.offset(to.v()), elements(to.v())),
        inputs.keys());
    if (to.relative() != null) {
      termsBackward(
          Objects.requireNonNull(alignedRelative()), Objects.requireNonNull(dTerms), to.relative());
    }
    aligned.finish();
  }

  @Override
  public void close() {
    aligned.close();
  }

  private AttentionInputs.@Nullable Relative alignedRelative() {
    AttentionInputs.Relative given = inputs.relative();
    return given == null
        ? null
        : new AttentionInputs.Relative(
            aligned.input(given.queries()),
            aligned.input(given.keys()),
            given.segments(),
            given.segmentScores());
  }

  private boolean hasWindow() {
    return Math.min(inputs.before(), inputs.after()) < sequences.longest();
  }

  /** What is added to the products of queries and keys: the bias, or the relative terms. */
  private @Nullable Tensor terms() {
    AttentionInputs.Relative relative = alignedRelative();
    if (relative == null) {
      return inputs.bias();
    }
    Tensor terms = aligned.temporary(sequences.total(), inputs.heads(), sequences.longest());
    Launch launch =
        onOperands(Kernel.RELATIVE_TERMS)
            .reads(relative.queries())
            .reads(relative.keys())
            .reads(relative.segments())
            .reads(relative.segmentScores())
            .writes(terms)
            .ints(reach());
    withShape(launch).run(tiles(inputs.heads()));
    return terms;
  }

  private void termsBackward(
      AttentionInputs.Relative relative,
      Tensor dTerms,
      AttentionInputs.RelativeGradients gradients) {
    Tensor dQueries = aligned.output(gradients.queries());
    Tensor dKeys = aligned.output(gradients.keys());
    Launch byQuery =
        onOperands(Kernel.RELATIVE_BACKWARD_QUERIES)
            .reads(dTerms)
            .reads(relative.keys())
            .reads(relative.segments())
            .writes(dQueries)
            .writes(gradients.segmentScores())
            .ints(reach());
    withShape(byQuery).run(tiles(units(ONE_SLAB)));

    device.fill(dKeys, 0);
    Launch byDistance =
        onOperands(Kernel.RELATIVE_BACKWARD_KEYS)
            .reads(dTerms)
            .reads(relative.queries())
            .writes(dKeys)
            .ints(sequences.count(), reach());
    int parts = Math.ceilDiv(sequences.count(), SENTENCES_PER_WARP);
    int distances = 2 * sequences.longest() - 1;
    withShape(byDistance).run(Grid.ofTiles(parts, distances, units(ONE_SLAB)));
  }

  /** From the keys as they were given: a padded copy has another shape. */
  private int reach() {
    return Objects.requireNonNull(inputs.relative()).reach();
  }

  /** Begins a launch with the parameters that all three kernels start with. */
  private Launch launch(Kernel kernel, @Nullable Tensor terms) {
    List<Strided> operands = List.of(inputs.q(), inputs.k(), inputs.v());
    operands.forEach(x -> aligned.input(x.tensor())); // Padding is a launch of its own.
    Tensor bias = qkvBias == null ? null : aligned.input(qkvBias);
    Launch launch = onOperands(kernel);
    for (Strided x : operands) {
      launch
          .reads(aligned.input(x.tensor()), aligned.offset(x), elements(x))
          .ints(aligned.pitch(x.tensor()));
      if (bias == null) {
        launch.reads(null);
      } else {
        launch.reads(bias, aligned.offset(x), inputs.width());
      }
    }
    return launch.reads(terms);
  }

  private Launch onOperands(Kernel kernel) {
    return inputs.q().tensor().type() == ElementType.BF16
        ? gpu.launch(Ptx.Variant.BF16_OPERANDS, kernel)
        : gpu.launch(device.arithmetic(), kernel);
  }

  private long elements(Strided part) {
    return (long) part.tensor().rows() * inputs.width();
  }

  /** Adds the parameters that they end with, and runs a warp for each tile of these rows. */
  private void attend(Launch launch, Offsets rows) {
    launch
        .reads(sequences.starts())
        .reads(inputs.keys().starts())
        .ints(
            inputs.heads(),
            aligned.size(),
            inputs.keys().longest(),
            inputs.before(),
            inputs.after())
        .floats(inputs.scale(), inputs.relative() == null ? 1 / inputs.scale() : 1)
        .dropout(inputs.dropout())
        .run(Grid.ofTiles(rows.count(), rows.longest(), units(TWO_SLABS)));
  }

  private Launch withShape(Launch launch) {
    return launch
        .reads(sequences.starts())
        .ints(inputs.heads(), aligned.size(), sequences.longest());
  }

  private int units(int span) {
    return inputs.heads() * Math.ceilDiv(aligned.size(), span);
  }

  private Grid tiles(int units) {
    return Grid.ofTiles(sequences.count(), sequences.longest(), units);
  }
}
