package dev.stemma.transformer.internal.checkpoint;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Json;
import dev.stemma.transformer.internal.tokenizer.TokenizerFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Writes folders that have new weights and a loaded checkpoint's tokenizer. */
public final class CheckpointWriter {
  // transformers reads these even beside a tokenizer.json. Without the first it would lowercase
  // the text of a cased BERT.
  private static final List<String> TOKENIZER_SETTINGS =
      List.of("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json");
  private static final String WHOLE_TOKENIZER = "tokenizer.json";

  // Held, not named, because the source may be gone or replaced by the time of saving.
  private final Map<String, byte[]> tokenizerFiles = new LinkedHashMap<>();

  public CheckpointWriter(Path source, List<Path> tokenizer) {
    try {
      for (Path file : tokenizer) {
        tokenizerFiles.put(String.valueOf(file.getFileName()), Files.readAllBytes(file));
      }
      if (TokenizerFolder.ignoresSettings(source)) {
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

  public void write(Path folder, JsonNode config, Map<String, Tensor> weights) {
    if (!Files.isDirectory(folder)) {
      throw new InvalidInputException(folder + " is not a folder. Create it first.");
    }
    TOKENIZER_SETTINGS.forEach(name -> refuseStranger(folder, name));
    refuseStranger(folder, WHOLE_TOKENIZER);
    replace(folder, WeightsFormat.SAFETENSORS.fileName(), to -> Safetensors.write(to, weights));
    tokenizerFiles.forEach(
        (name, bytes) ->
            replace(
                folder,
                name,
                to -> Files.write(to, bytes, StandardOpenOption.CREATE, StandardOpenOption.SYNC)));
    replace(folder, "config.json", to -> Json.write(to, config));
  }

  /** Adds a file of settings, which may lie in a subfolder, to what {@link #write} wrote. */
  public static void writeSettings(Path folder, String name, JsonNode settings) {
    replace(
        folder,
        name,
        to -> {
          Files.createDirectories(Objects.requireNonNull(to.getParent()));
          Json.write(to, settings);
        });
  }

  private void refuseStranger(Path folder, String name) {
    if (Files.exists(folder.resolve(name)) && !tokenizerFiles.containsKey(name)) {
      throw new InvalidInputException(
          folder.resolve(name)
              + " would overrule this encoder's tokenizer. Save to an empty folder.");
    }
  }

  private interface Content {
    void writeTo(Path file) throws IOException;
  }

  /** A failure leaves the old file whole, and a link into the hub's cache is not followed. */
  private static void replace(Path folder, String name, Content content) {
    Path partial = folder.resolve(name + ".partial");
    try {
      Files.deleteIfExists(partial);
      content.writeTo(partial);
      Files.move(partial, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + folder.resolve(name) + ": " + e, e);
    }
  }
}
