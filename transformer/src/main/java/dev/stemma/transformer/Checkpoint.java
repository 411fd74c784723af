package dev.stemma.transformer;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.transformer.internal.checkpoint.Checkpoints;
import dev.stemma.transformer.internal.hub.Hub;
import dev.stemma.transformer.internal.model.Config;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The files of a model of any architecture, in a folder or on the Hugging Face hub. Its weights are
 * downloaded only when they are asked for.
 *
 * {@snippet :
 * Checkpoint gpt2 = Checkpoint.open("openai-community/gpt2");
 * int width = gpt2.config().size("n_embd", 768);
 * try (NamedTensors weights = gpt2.weights()) {
 *   int[] shape = weights.shape("wte.weight");
 * }
 * }
 */
public final class Checkpoint {
  private final String name;
  private final Path folder;
  private final Supplier<NamedTensors> weights;
  private final Predicate<String> fetchFile;

  private Checkpoint(
      String name, Path folder, Supplier<NamedTensors> weights, Predicate<String> fetchFile) {
    this.name = name;
    this.folder = folder;
    this.weights = weights;
    this.fetchFile = fetchFile;
  }

  /**
   * Opens a folder, or else {@code NAME} or {@code NAME@REVISION} on the hub.
   *
   * @throws InvalidInputException if there is no such model
   */
  public static Checkpoint open(String nameOrFolder) {
    Hub hub = Hub.fromEnvironment();
    Path folder = hub.resolveWithoutWeights(nameOrFolder);
    return new Checkpoint(
        nameOrFolder,
        folder,
        () -> {
          hub.fetchWeights(nameOrFolder, folder);
          return Checkpoints.open(folder);
        },
        file -> hub.fetch(nameOrFolder, folder, file));
  }

  /** Opens a folder, of which nothing is read yet. */
  public static Checkpoint open(Path folder) {
    return new Checkpoint(
        folder.toString(),
        folder,
        () -> Checkpoints.open(folder),
        file -> Files.exists(folder.resolve(file)));
  }

  /** Where the files are. For a name on the hub, those that have been downloaded so far. */
  public Path folder() {
    return folder;
  }

  /**
   * Reads {@code config.json}.
   *
   * @throws InvalidInputException if it is missing or damaged
   */
  public ModelConfig config() {
    return Config.read(folder, EncoderOptions.defaults());
  }

  /** Loads the tokenizer, as {@link Tokenizer#load(Path)} does. */
  public Tokenizer tokenizer() {
    return Tokenizer.load(folder);
  }

  /**
   * Opens the weights, under the names that the files give them, for the caller to close.
   *
   * @throws InvalidInputException if they are missing or damaged
   */
  public NamedTensors weights() {
    return weights.get();
  }

  /**
   * Returns this checkpoint with other weights, which a function makes of these and closes with
   * them.
   */
  public Checkpoint withWeights(UnaryOperator<NamedTensors> change) {
    return new Checkpoint(name, folder, () -> change.apply(weights.get()), fetchFile);
  }

  /**
   * Any further file, such as {@code 1_Pooling/config.json}, if the model has it.
   *
   * @throws InvalidInputException unless the path is plain names with slashes between them
   */
  public Optional<Path> file(String path) {
    if (!path.matches("\\w[\\w.-]*(/\\w[\\w.-]*){0,15}")) {
      throw new InvalidInputException("%s cannot have a file '%s'.".formatted(name, path));
    }
    return fetchFile.test(path) ? Optional.of(folder.resolve(path)) : Optional.empty();
  }

  /** The name or folder that was opened. */
  @Override
  public String toString() {
    return name;
  }
}
