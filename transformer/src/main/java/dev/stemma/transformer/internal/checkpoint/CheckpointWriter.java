package dev.stemma.transformer.internal.checkpoint;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Json;
import dev.stemma.tensor.internal.files.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Writes folders that have new weights and a loaded checkpoint's tokenizer. */
public final class CheckpointWriter {
  // transformers reads these even beside a tokenizer.json. Without the first it would lowercase
  // the text of a cased BERT.
  private static final List<String> TOKENIZER_SETTINGS =
      List.of("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json");
  private static final String WHOLE_TOKENIZER = "tokenizer.json";
  private static final String CONFIG = "config.json";

  private final Path source;

  // Held, not named, because the source may be gone or replaced by the time of saving.
  private final Map<String, byte[]> tokenizerFiles = new LinkedHashMap<>();

  public CheckpointWriter(Path source, List<Path> tokenizer, boolean overrulesClass) {
    this.source = source;
    try {
      for (Path file : tokenizer) {
        tokenizerFiles.put(String.valueOf(file.getFileName()), Files.readAllBytes(file));
      }
      if (overrulesClass) {
        // This class makes tokenizer.json decide in the new folder too.
        Path file = source.resolve(TOKENIZER_SETTINGS.getFirst());
        ObjectNode settings =
            Files.exists(file) && Json.read(file) instanceof ObjectNode old ? old : Json.object();
        settings.put("tokenizer_class", "PreTrainedTokenizerFast");
        tokenizerFiles.put(
            TOKENIZER_SETTINGS.getFirst(),
            settings.toPrettyString().getBytes(StandardCharsets.UTF_8));
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the tokenizer in " + source + ": " + e, e);
    }
  }

  /** Writes one file. */
  public interface Content {
    void writeTo(Path file) throws IOException;
  }

  public void write(Path folder, JsonNode config, Map<String, Tensor> weights) {
    write(folder, config, weights, Map.of());
  }

  /** {@code further} files may lie in subfolders. Nothing is replaced until all are written. */
  public void write(
      Path folder, JsonNode config, Map<String, Tensor> weights, Map<String, Content> further) {
    if (!Files.isDirectory(folder)) {
      throw new InvalidInputException(folder + " is not a folder. Create it first.");
    }
    Map<String, Content> files = new LinkedHashMap<>();
    files.put(CONFIG, to -> Json.write(to, config));
    files.put(WeightsFormat.SAFETENSORS.fileName(), to -> Safetensors.write(to, weights));
    tokenizerFiles.forEach(
        (name, bytes) -> files.put(name, to -> Files.write(to, bytes, CREATE, SYNC)));
    files.putAll(further);
    TOKENIZER_SETTINGS.forEach(name -> refuseStranger(folder, name));
    refuseStranger(folder, WHOLE_TOKENIZER);
    try {
      refuseLoss(folder, config, files.keySet());
      replace(folder, files);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + folder + ": " + e, e);
    }
  }

  private void refuseStranger(Path folder, String name) {
    if (Files.exists(folder.resolve(name)) && !tokenizerFiles.containsKey(name)) {
      throw new InvalidInputException(
          folder.resolve(name)
              + " would overrule this encoder's tokenizer. Save to an empty folder.");
    }
  }

  /** Only the checkpoint that was loaded may be replaced, or one for the same task. */
  private void refuseLoss(Path folder, JsonNode config, Set<String> names) throws IOException {
    if (Files.exists(folder.resolve("parser.json"))
        || Files.exists(folder.resolve("segmenter.json"))) {
      throw new InvalidInputException(folder + " holds a parser. Save to another folder.");
    }
    Optional<Path> taken = names.stream().map(folder::resolve).filter(Files::exists).findFirst();
    if (taken.isEmpty() || (Files.exists(source) && Files.isSameFile(source, folder))) {
      return;
    }
    Path file = folder.resolve(CONFIG);
    JsonNode old = Files.exists(file) ? Json.read(file, Json.SMALL) : Json.object();
    if (!old.has("model_type") || !task(old).equals(task(config))) {
      throw new InvalidInputException(
          "%s would be lost: it is not part of a model for the same task. Save to another folder."
              .formatted(taken.get()));
    }
  }

  /** Such as {@code ForMaskedLM}, or nothing for a bare encoder. */
  private static String task(JsonNode config) {
    return config.path("architectures").path(0).asText().replaceFirst(".*?(?=For[A-Z]|$)", "");
  }

  /** A failure leaves the old files whole, and a link into the hub's cache is not followed. */
  private static void replace(Path folder, Map<String, Content> files) throws IOException {
    String partial = "." + UUID.randomUUID() + ".partial";
    try {
      for (var file : files.entrySet()) {
        Path staged = folder.resolve(file.getKey() + partial);
        Files.createDirectories(Objects.requireNonNull(staged.toAbsolutePath().getParent()));
        file.getValue().writeTo(staged);
      }
      for (String name : files.keySet()) {
        Disk.rename(folder.resolve(name + partial), folder.resolve(name));
      }
    } finally {
      for (String name : files.keySet()) {
        Files.deleteIfExists(folder.resolve(name + partial));
      }
    }
  }
}
