package dev.stemma.cli.internal;

import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;

/** Turns lines of text into lines of JSON with their piece ids and hidden states, in batches. */
final class LineEmbedder {
  private static final int BATCH_PIECES = 1_024;

  private final Device device;
  private final Encoder encoder;
  private final Consumer<String> output;
  private final List<int[]> batch = new ArrayList<>();

  LineEmbedder(Device device, Encoder encoder, Consumer<String> output) {
    this.device = device;
    this.encoder = encoder;
    this.output = output;
  }

  /** Refuses a line over the encoder's limit, naming its place. */
  void add(String line, String place) {
    int[] ids = encoder.tokenizer().encode(line);
    if (ids.length > encoder.maxPieces() || ids.length == 0) {
      throw new InvalidInputException(
          "%s: the line has %d pieces, and this encoder's limit is 1 to %d. Split it, or pass --ids-only."
              .formatted(place, ids.length, encoder.maxPieces()));
    }
    if (batch.stream().mapToInt(other -> other.length).sum() + ids.length > BATCH_PIECES) {
      flush();
    }
    batch.add(ids);
  }

  void flush() {
    int[][] sequences = batch.toArray(int[][]::new);
    batch.clear();
    if (sequences.length == 0) {
      return;
    }
    try (Step step = Step.inference(device)) {
      float[] hidden = encoder.encodeWithoutSegments(step, sequences).toArray();
      int width = encoder.hiddenSize();
      int cell = 0;
      for (int[] ids : sequences) {
        StringJoiner rows = new StringJoiner(", ", "[", "]");
        for (int piece = 0; piece < ids.length; piece++, cell += width) {
          rows.add(Arrays.toString(Arrays.copyOfRange(hidden, cell, cell + width)));
        }
        output.accept("{\"ids\": " + Arrays.toString(ids) + ", \"hidden\": " + rows + "}");
      }
    }
  }
}
