package dev.stemma.transformer.task;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Runner;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.EncoderInput;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.internal.model.Backbone;
import dev.stemma.transformer.internal.task.TaskInput;
import dev.stemma.transformer.internal.task.TaskLayers;
import dev.stemma.transformer.internal.task.TaskTokenizer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An encoder with a task's layers on top. It batches for itself with a {@link Runner}, so a list
 * may have any length, threads may share it, and an interrupt ends a call.
 *
 * <p>Each kind has {@code load} for inference and {@code forTraining}. Both take a folder, or else
 * a name on the Hugging Face hub, and throw {@link InvalidInputException} if there is no such model
 * or if it is damaged or not implemented. {@code load} also refuses one with no head for the task.
 */
public abstract sealed class TaskModel implements AutoCloseable
    permits MaskedLanguageModel,
        QuestionAnswerer,
        TextClassifier,
        TextEmbedder,
        TokenClassifier,
        ZeroShotClassifier {
  /** At least one input, and what makes a result of the top's output for each. */
  record Job<R>(List<TaskInput> inputs, Function<List<float[]>, R> reading) {}

  /** An example before it is tokenized, with a guess at its pieces. */
  private record Example(int pieces, Supplier<Job<?>> job) {}

  static final int CHARS_PER_PIECE = 4;

  /** Sets the dropout masks of an example's later windows apart from other examples'. */
  private static final int PLACES_PER_WINDOW = 1 << 20;

  final Parameters parameters;
  final Backbone backbone;
  final TaskTokenizer inputs;
  private final Device device;

  /** A batch of examples is tokenized, computed and read on one thread, by way of the second. */
  private final Runner<Example, Object> examples;

  private final Runner<TaskInput, float[]> runner;
  private boolean frozen;
  private volatile boolean closed;

  /** Declares the encoder. It holds no memory until {@link #loadWeights}. */
  TaskModel(Device device, String nameOrFolder, EncoderOptions options) {
    this.device = device;
    parameters = new Parameters(device);
    backbone = new Backbone(Checkpoint.open(nameOrFolder), options, parameters);
    inputs = new TaskTokenizer(backbone, options);
    examples = new Runner<>(device, Example::pieces, this::read);
    runner = new Runner<>(device, TaskInput::length, this::pass);
  }

  /** The pieces that the encoder reads at once, special ones included. */
  public int maxPieces() {
    return inputs.limit();
  }

  /**
   * The weights of the encoder and the head, for an optimiser.
   *
   * @throws IllegalStateException unless the model came from {@code forTraining}
   */
  public final Parameters parameters() {
    if (frozen) {
      throw new IllegalStateException("`load` freezes a model. To train it, use `forTraining`.");
    }
    return parameters;
  }

  /**
   * Writes a folder that {@code load} and transformers load, with any LoRA adapters merged in.
   *
   * @throws InvalidInputException if that would replace anything but a model for the same task, or
   *     the checkpoint that was loaded
   */
  public final void save(Path folder) {
    requireOpen();
    try (Scope scope = device.lastingScope()) {
      Path target = Files.isDirectory(folder) ? folder : Files.createDirectories(folder);
      top().save(target, backbone.savedWeights(scope));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot create the folder " + folder + ": " + e, e);
    }
  }

  /** Frees the weights. The device stays open. */
  @Override
  public final void close() {
    closed = true;
    parameters.close();
  }

  abstract TaskLayers top();

  /** What inference does to the top's output while that is still on the device. */
  Var inferred(Var output) {
    return output;
  }

  /** For inference the device may pack them. A head is too small to gain from narrow numbers. */
  final void loadWeights(boolean training) {
    try {
      top().load();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    frozen = !training;
    if (frozen) {
      Precision opened = Backend.of(device).precision();
      parameters.freeze(
          name -> opened == Precision.AUTO || backbone.isHead(name) ? Precision.FP32 : opened);
    }
  }

  /** One pass, in the caller's step. */
  final Var forward(Step step, List<TaskInput> batch) {
    requireOpen();
    EncoderInput packed = backbone.batch(step, batch.stream().map(TaskInput::encoding).toList());
    int[][] rows = new int[batch.size()][];
    for (int s = 0; s < rows.length; s++) {
      int first = packed.sequences().start(s);
      rows[s] = IntStream.of(batch.get(s).rows()).map(row -> first + row).toArray();
    }
    return top().forward(backbone.states(packed), packed.sequences(), rows);
  }

  /** One pass over each example's windows, one after the other. */
  final Var forwardWindows(Step step, List<List<TaskInput>> examples) {
    IntStream.Builder places = IntStream.builder();
    for (int e = 0; e < examples.size(); e++) {
      for (int w = 0; w < examples.get(e).size(); w++) {
        places.add(step.place(e) + w * PLACES_PER_WINDOW);
      }
    }
    List<TaskInput> windows = examples.stream().flatMap(List::stream).toList();
    return Var.of(step, forward(step.withPlaces(places.build().toArray()), windows).tensor());
  }

  /** The top's output for each item, which is one input. */
  final <T> float[][] outputs(
      List<T> items, ToLongFunction<T> chars, Function<T, TaskInput> input) {
    return results(
            items,
            item -> Math.min(chars.applyAsLong(item), (long) CHARS_PER_PIECE * maxPieces()),
            item -> new Job<>(List.of(input.apply(item)), List::getFirst))
        .toArray(float[][]::new);
  }

  /**
   * The result of each item's job. Only a few batches' pieces and outputs are in memory at a time.
   *
   * @param chars about how many characters the encoder reads for an item
   */
  @SuppressWarnings("unchecked") // One runner serves jobs with any kind of result.
  final <T, R> List<R> results(List<T> items, ToLongFunction<T> chars, Function<T, Job<R>> job) {
    requireOpen();
    Stream<Example> all =
        items.stream()
            .map(
                item ->
                    new Example(
                        Math.clamp(chars.applyAsLong(item) / CHARS_PER_PIECE + 2, 1, 1 << 30),
                        () -> job.apply(item)));
    return (List<R>) List.copyOf(examples.run(all));
  }

  static long chars(TextPair pair) {
    return (long) pair.first().length() + pair.second().length();
  }

  private List<Object> read(List<Example> batch) {
    List<Job<?>> jobs = batch.stream().<Job<?>>map(example -> example.job.get()).toList();
    List<float[]> outputs = runner.run(jobs.stream().flatMap(job -> job.inputs.stream()).toList());
    List<Object> results = new ArrayList<>();
    int first = 0;
    for (Job<?> job : jobs) {
      results.add(job.reading.apply(outputs.subList(first, first + job.inputs.size())));
      first += job.inputs.size();
    }
    return results;
  }

  private List<float[]> pass(List<TaskInput> batch) {
    try (Step step = Step.inference(device)) {
      Var output = inferred(forward(step, batch));
      float[] elements = output.toArray();
      List<float[]> results = new ArrayList<>();
      int start = 0;
      for (TaskInput input : batch) {
        int size = output.size(1) * (output.size(0) == batch.size() ? 1 : input.rows().length);
        results.add(Arrays.copyOfRange(elements, start, start + size));
        start += size;
      }
      return results;
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("This model is closed");
    }
  }
}
