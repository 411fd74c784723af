package dev.stemma.cli.internal;

import dev.stemma.cli.internal.TaskFlags.Results;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.task.Candidates;
import dev.stemma.transformer.task.Prediction;
import dev.stemma.transformer.task.TextClassifier;
import dev.stemma.transformer.task.ZeroShotClassifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code stemma classify}. */
@Command(
    name = "classify",
    description = "Writes the likeliest label of each line or row, as CSV.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class ClassifyCommand implements Runnable {
  private final Streams streams;

  @Option(names = "--all", description = "Write a row for every label, the likeliest first.")
  private boolean all;

  @Option(
      names = "--labels",
      split = ",",
      paramLabel = "LABEL",
      description = "Labels of your own, for an entailment model to choose among.")
  private List<String> labels = new ArrayList<>();

  @Option(
      names = "--template",
      paramLabel = "TEXT",
      description = "A sentence with {} for each of --labels.")
  private @Nullable String template;

  @Option(
      names = "--multi-label",
      description = "Judge each of --labels alone, and write them all.")
  private boolean multiLabel;

  @Mixin private TaskFlags flags;

  ClassifyCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    if (!labels.isEmpty()) {
      Candidates usual =
          Candidates.of(labels.stream().map(String::strip).filter(l -> !l.isEmpty()).toList())
              .withMultiLabel(multiLabel);
      Candidates candidates = template == null ? usual : usual.withTemplate(template);
      flags.run(
          streams,
          ZeroShotClassifier::load,
          (ZeroShotClassifier model) -> results(texts -> model.classify(texts, candidates)));
    } else if (template == null && !multiLabel) {
      flags.run(streams, TextClassifier::load, (TextClassifier model) -> results(model::classify));
    } else {
      throw new InvalidInputException("--template and --multi-label need --labels.");
    }
  }

  private Results results(Function<List<String>, List<List<Prediction>>> classify) {
    return new Results(
        List.of("text", "predicted", "probability"),
        texts -> {
          List<List<Prediction>> ranked = classify.apply(texts);
          return IntStream.range(0, texts.size())
              .mapToObj(i -> rows(texts.get(i), ranked.get(i)))
              .toList();
        });
  }

  private List<List<?>> rows(String text, List<Prediction> ranked) {
    if (text.isBlank()) {
      return List.of(List.of(text, "", ""));
    }
    return ranked.stream()
        .limit(all || multiLabel ? ranked.size() : 1)
        .<List<?>>map(p -> List.of(text, p.label(), (float) p.probability()))
        .toList();
  }
}
