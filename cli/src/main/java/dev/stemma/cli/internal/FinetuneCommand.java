package dev.stemma.cli.internal;

import dev.stemma.parser.Input;
import dev.stemma.tensor.Device;
import dev.stemma.train.Batches;
import dev.stemma.train.LabeledData;
import dev.stemma.train.Loss;
import dev.stemma.train.TrainingLoop;
import dev.stemma.transformer.task.LabeledText;
import dev.stemma.transformer.task.TaggedWords;
import dev.stemma.transformer.task.TaskModel;
import dev.stemma.transformer.task.TextClassifier;
import dev.stemma.transformer.task.TokenClassifier;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code stemma finetune}. */
@Command(
    name = "finetune",
    description = "Fine-tunes an encoder into a classifier or a tagger, from a table.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class FinetuneCommand implements Runnable {
  /** A small table gets more than three epochs, since fewer steps than this teach little. */
  private static final int LEAST_STEPS = 200;

  enum Kind {
    CLASSIFIER,
    TAGGER
  }

  private final Streams streams;

  @Parameters(paramLabel = "KIND", description = "classifier or tagger.")
  private Kind kind;

  @Option(
      names = "--train",
      required = true,
      paramLabel = "FILE",
      description =
          "A table of text and label, or of sentence, word and tag; or a file as CoNLL-2003's.")
  private Path train;

  @Option(
      names = "--dev",
      paramLabel = "FILE",
      description = "Examples that choose the best epoch.")
  private @Nullable Path dev;

  @Option(
      names = "--text-column",
      paramLabel = "NAME",
      description =
          "The column of texts or words (default: text or word), or its number if there is no header.")
  private @Nullable String textColumn;

  @Option(
      names = "--label-column",
      paramLabel = "NAME",
      description = "The column to learn (default: label or tag).")
  private @Nullable String labelColumn;

  @Option(
      names = "--sentence-column",
      paramLabel = "NAME",
      description = "For a tagger, the column that changes with each sentence (default: sentence).")
  private @Nullable String sentenceColumn;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Of the tables (default: UTF-8).")
  private Charset encoding = StandardCharsets.UTF_8;

  @Mixin private LoopFlags flags;
  @Mixin private DeviceFlags device;

  FinetuneCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    flags.requireFree(runName());
    device.use(streams, kind == Kind.CLASSIFIER ? this::trainClassifier : this::trainTagger);
  }

  private void trainClassifier(Device opened) {
    LabeledData<LabeledText> data =
        textColumn == null && labelColumn == null
            ? LabeledData.texts(input(train))
            : LabeledData.texts(input(train), or(textColumn, "text"), or(labelColumn, "label"));
    List<LabeledText> held = held(data);
    try (var model =
        TextClassifier.forTraining(
            opened, flags.encoder, data.labels(), flags.seed, flags.options())) {
      train(opened, model, data, Loss.of(model::loss), "accuracy", held, model::accuracy);
    }
  }

  private void trainTagger(Device opened) {
    LabeledData<TaggedWords> data =
        textColumn == null && labelColumn == null && sentenceColumn == null
            ? LabeledData.words(input(train))
            : LabeledData.words(
                input(train),
                or(sentenceColumn, "sentence"),
                or(textColumn, "word"),
                or(labelColumn, "tag"));
    List<TaggedWords> held = held(data);
    try (var model =
        TokenClassifier.forTraining(
            opened, flags.encoder, data.labels(), flags.seed, flags.options())) {
      Loss<TaggedWords, ?> loss = Loss.of(model::loss, sentence -> sentence.words().size());
      train(opened, model, data, loss, "F1", held, model::f1);
    }
  }

  private <T> void train(
      Device opened,
      TaskModel model,
      LabeledData<T> data,
      Loss<T, ?> loss,
      String scoreName,
      List<T> held,
      ToDoubleFunction<List<T>> score) {
    var loop =
        TrainingLoop.of(
            opened, Batches.shuffled(data.examples(), flags.batchSize, flags.seed), loss);
    if (!held.isEmpty()) {
      loop.score(scoreName, () -> 100 * score.applyAsDouble(held));
    }
    int steps = Math.ceilDiv(data.examples().size(), flags.batchSize);
    flags.run(runName(), loop, Math.clamp(Math.ceilDiv(LEAST_STEPS, steps), 3, 50), model, streams);
  }

  private <T> List<T> held(LabeledData<T> data) {
    return dev == null ? List.of() : data.readAlike(input(dev));
  }

  private String runName() {
    return kind == Kind.CLASSIFIER ? "classifier-run" : "tagger-run";
  }

  private Input input(Path file) {
    return Input.of(file).withEncoding(encoding);
  }

  private static String or(@Nullable String column, String usual) {
    return Objects.requireNonNullElse(column, usual);
  }
}
