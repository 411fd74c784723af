package dev.stemma.transformer.internal.task;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.EncoderInput;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.Tokenizer.Encoding;
import dev.stemma.transformer.internal.checkpoint.CheckpointWriter;
import dev.stemma.transformer.internal.model.Backbone;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * An encoder with something on top. It batches for itself, and holds its device's lock for a pass
 * at a time, as a parser does, so threads and models may share the device.
 */
public final class TaskModel implements AutoCloseable {
  /** From [all pieces, hidden] to a row for each sequence, or one for each piece. */
  public interface Top {
    Tensor apply(Step step, Tensor states, Offsets sequences);
  }

  public final Backbone backbone;
  public final Inputs inputs;
  private final Device device;
  private final Parameters parameters;
  private boolean frozen;
  private volatile boolean closed;

  /** Declares the encoder. It holds no memory until {@link #load}. */
  public TaskModel(Device device, Checkpoint checkpoint) {
    this.device = device;
    parameters = new Parameters(device);
    backbone = new Backbone(checkpoint, EncoderOptions.defaults(), parameters);
    inputs = new Inputs(backbone);
  }

  public Parameters parameters() {
    if (frozen) {
      throw new IllegalStateException("`load` freezes a model. To train it, use `forTraining`.");
    }
    return parameters;
  }

  public void load(UnaryOperator<NamedTensors> amend) {
    synchronized (device) {
      try {
        backbone.load(amend);
      } catch (RuntimeException e) {
        close();
        throw e;
      }
    }
  }

  /** Lets the device pack the weights. A head is too small to gain from narrow numbers. */
  public void freeze() {
    Precision opened = Backend.of(device).precision();
    parameters.freeze(
        name -> opened == Precision.AUTO || backbone.isHead(name) ? Precision.FP32 : opened);
    frozen = true;
  }

  /** One pass, in the caller's step. */
  public Tensor forward(Step step, List<Encoding> batch, Top top) {
    requireOpen();
    EncoderInput input = backbone.batch(step, batch);
    return top.apply(step, backbone.encode(input).tensor(), input.sequences());
  }

  /** What {@code top} gives for each sequence. It takes from the stream a pass at a time. */
  public List<float[]> infer(Stream<Encoding> sequences, Top top) {
    requireOpen();
    // The pieces that keep the device busy. More at once would only take memory.
    int piecesPerPass = device.name().equals("cuda") ? 16_384 : 1_024;
    List<float[]> results = new ArrayList<>();
    List<Encoding> batch = new ArrayList<>();
    int pieces = 0;
    for (var rest = sequences.iterator(); rest.hasNext(); ) {
      batch.add(rest.next());
      pieces += batch.getLast().ids().length;
      if (pieces >= piecesPerPass || !rest.hasNext()) {
        inferPass(batch, top, results);
        batch.clear();
        pieces = 0;
      }
    }
    return results;
  }

  public void save(Path folder, JsonNode config, Map<String, CheckpointWriter.Content> further) {
    synchronized (device) {
      requireOpen();
      try (Scope scope = device.lastingScope()) {
        Path target = Files.isDirectory(folder) ? folder : Files.createDirectories(folder);
        backbone.writer.write(target, config, backbone.savedWeights(scope), further);
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot create the folder " + folder + ": " + e, e);
      }
    }
  }

  @Override
  public void close() {
    synchronized (device) {
      closed = true;
      parameters.close();
    }
  }

  private void inferPass(List<Encoding> batch, Top top, List<float[]> results) {
    synchronized (device) {
      try (Step step = Step.inference(device)) {
        Tensor output = forward(step, batch, top);
        float[] elements = output.toArray();
        int start = 0;
        for (Encoding sequence : batch) {
          int rows = output.rows() == batch.size() ? 1 : sequence.ids().length;
          results.add(Arrays.copyOfRange(elements, start, start + rows * output.columns()));
          start += rows * output.columns();
        }
      }
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("This model is closed");
    }
  }
}
