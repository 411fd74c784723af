package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Backend;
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
  private final Offsets sequences;
  private final AlignedRows aligned;

  AttentionLaunches(Gpu gpu, Backend device, AttentionInputs inputs) {
    this.gpu = gpu;
    this.device = device;
    this.inputs = inputs;
    this.sequences = inputs.sequences();
    this.aligned = new AlignedRows(gpu, device, inputs.headSize());
  }

  void forward(Tensor y, Tensor logSums) {
    Tensor qkv = aligned.input(inputs.qkv());
    AttentionInputs.Relative relative = alignedRelative();
    Tensor terms = relative == null ? null : terms(relative);
    Tensor output = aligned.output(y);
    attend(gpu.launch(Kernel.ATTENTION).reads(qkv).reads(terms).writes(output).writes(logSums));
    aligned.finish();
  }

  void backward(
      Tensor y,
      Tensor logSums,
      Tensor dY,
      Tensor dQkv,
      AttentionInputs.@Nullable RelativeGradients dRelative) {
    Tensor qkv = aligned.input(inputs.qkv());
    Tensor output = aligned.input(y);
    Tensor dOutput = aligned.input(dY);
    Tensor dInput = aligned.output(dQkv);
    Tensor expected = aligned.temporary(logSums.shape());
    AttentionInputs.Relative relative = alignedRelative();
    Tensor terms = relative == null ? null : terms(relative);
    Tensor dTerms = terms == null ? null : aligned.temporary(terms.shape());
    attend(
        gpu.launch(Kernel.ATTENTION_BACKWARD_QUERIES)
            .reads(qkv)
            .reads(terms)
            .reads(output)
            .reads(logSums)
            .reads(dOutput)
            .writes(expected)
            .writes(dTerms)
            .writes(dInput));
    attend(
        gpu.launch(Kernel.ATTENTION_BACKWARD_KEYS)
            .reads(qkv)
            .reads(terms)
            .reads(logSums)
            .reads(dOutput)
            .reads(expected)
            .writes(dInput));
    if (relative != null && dTerms != null) {
      termsBackward(relative, dTerms, Objects.requireNonNull(dRelative));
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

  private Tensor terms(AttentionInputs.Relative relative) {
    Tensor terms = aligned.temporary(sequences.total(), inputs.heads(), sequences.longest());
    Launch launch =
        gpu.launch(Kernel.RELATIVE_TERMS)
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
        gpu.launch(Kernel.RELATIVE_BACKWARD_QUERIES)
            .reads(dTerms)
            .reads(relative.keys())
            .reads(relative.segments())
            .writes(dQueries)
            .writes(gradients.segmentScores())
            .ints(reach());
    withShape(byQuery).run(tiles(units(ONE_SLAB)));

    device.fill(dKeys, 0);
    Launch byDistance =
        gpu.launch(Kernel.RELATIVE_BACKWARD_KEYS)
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

  private void attend(Launch launch) {
    withShape(launch).floats(inputs.scale()).dropout(inputs.dropout()).run(tiles(units(TWO_SLABS)));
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
