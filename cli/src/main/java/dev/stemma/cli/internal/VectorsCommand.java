package dev.stemma.cli.internal;

import dev.stemma.cli.internal.TaskFlags.Results;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.task.TextEmbedder;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code stemma vectors}. */
@Command(
    name = "vectors",
    description = "Writes a sentence vector for each line or row, as CSV.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class VectorsCommand implements Runnable {
  private static final String OWN_PROMPT = "--prompt";

  private final Streams streams;

  @Option(
      names = "--prompt",
      paramLabel = "TEXT",
      description = "Goes before each text, as 'query: ' does for E5.")
  private @Nullable String prompt;

  @Option(
      names = "--prompt-name",
      paramLabel = "NAME",
      description = "One of the model's own prompts.")
  private @Nullable String promptName;

  @Mixin private TaskFlags flags;

  VectorsCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    if (prompt != null && promptName != null) {
      throw new InvalidInputException("There are both --prompt and --prompt-name. Give one.");
    }
    Map<String, String> prompts = prompt == null ? Map.of() : Map.of(OWN_PROMPT, prompt);
    flags.run(
        streams,
        (device, name, options) -> TextEmbedder.load(device, name, options, prompts),
        model ->
            new Results(
                IntStream.rangeClosed(1, model.dimension()).mapToObj(i -> "v" + i).toList(),
                texts -> Stream.of(embed(model, texts)).map(VectorsCommand::row).toList()));
  }

  private float[][] embed(TextEmbedder model, List<String> texts) {
    String name = prompt == null ? promptName : OWN_PROMPT;
    return name == null ? model.embed(texts) : model.embed(texts, name);
  }

  private static List<List<?>> row(float[] vector) {
    return List.of(IntStream.range(0, vector.length).mapToObj(i -> vector[i]).toList());
  }
}
