package dev.stemma.cli.internal;

import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.SavedModel;
import dev.stemma.parser.Sentence;
import dev.stemma.tensor.InvalidInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code stemma quantize}. */
@Command(
    name = "quantize",
    description = "Copies a model with its weights in 8 bits, at a quarter of the size.")
final class QuantizeCommand implements Runnable {
  @Parameters(paramLabel = "MODEL", description = "A model's folder, or OWNER/NAME on the hub.")
  private String model;

  @Option(names = "--out", required = true, paramLabel = "DIR", description = "A new folder.")
  private Path out;

  @Option(
      names = "--dev",
      paramLabel = "FILE",
      description =
          "Gold CoNLL-U, on which to find the layers that may compute in int8 (default: keep what the model has recorded).")
  private List<Path> dev = new ArrayList<>();

  @Option(
      names = "--fast",
      paramLabel = "DIR",
      description = "A smaller model, trained from MODEL's first layers, for parse --fast to use.")
  private @Nullable Path fast;

  @Override
  public void run() {
    List<Sentence> gold =
        dev.stream()
            .flatMap(file -> Input.of(file).withFormat(InputFormat.CONLLU).sentences())
            .toList();
    if (gold.isEmpty() && !dev.isEmpty()) {
      throw new InvalidInputException(
          dev.getFirst() + ": the file has no sentences. Give a treebank in CoNLL-U.");
    }
    if (fast == null) {
      SavedModel.named(model).quantize(out, gold);
    } else {
      SavedModel.named(model).quantize(out, gold, fast);
    }
  }
}
