package dev.stemma.cli.internal;

import dev.stemma.parser.Input;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.train.Loss;
import dev.stemma.train.MaskedBatches;
import dev.stemma.train.TrainingLoop;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.task.MaskedLanguageModel;
import dev.stemma.transformer.task.MaskedText;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code stemma adapt}. */
@Command(
    name = "adapt",
    description = "Goes on pretraining an encoder on your own raw text, by masking words.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class AdaptCommand implements Runnable {
  private static final String RUN = "adapt-run";
  private static final int USUAL_EPOCHS = 3;
  private static final int MOST_DEV_SEQUENCES = 1_000;
  private static final int SEQUENCES_TRIED = 200;
  private static final double UNKNOWN_SHARE_REFUSED = 0.2;

  private final Streams streams;

  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "Raw text, or tables of it: plain, .gz or .xz.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--dev",
      paramLabel = "FILE",
      description = "Text whose hidden words choose the best epoch.")
  private @Nullable Path dev;

  @Option(
      names = "--text-column",
      paramLabel = "NAME",
      description = "A table's column of texts (default: text).")
  private @Nullable String textColumn;

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of the files (default: UTF-8).")
  private Charset encoding = StandardCharsets.UTF_8;

  @Option(
      names = "--allow-unknown-words",
      description = "Train though the encoder cannot read much of the text.")
  private boolean allowUnknownWords;

  @Mixin private LoopFlags flags;
  @Mixin private DeviceFlags device;

  AdaptCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    flags.requireFree(RUN);
    List<Input> texts = files.stream().map(this::input).toList();
    List<Input> held = Stream.ofNullable(dev).map(this::input).toList();
    device.use(
        streams,
        opened -> {
          try (var model =
              MaskedLanguageModel.forTraining(opened, flags.encoder, flags.seed, flags.options())) {
            requireReadable(sample(model, texts, SEQUENCES_TRIED));
            var loop =
                TrainingLoop.of(
                    opened,
                    new MaskedBatches(model, texts, flags.batchSize, flags.seed),
                    Loss.of(model::loss, MaskedText::count));
            score(loop, model, held);
            flags.run(RUN, loop, USUAL_EPOCHS, model, streams);
          }
        });
  }

  /** A first batch, with the same words hidden whatever the run's seed. */
  private static List<MaskedText> sample(MaskedLanguageModel model, List<Input> texts, int size) {
    List<MaskedText> sample = new ArrayList<>();
    new MaskedBatches(model, texts, size, 0).forEach(0, first -> !sample.addAll(first));
    return sample;
  }

  /** Unknown pieces are never hidden, so such a run would end well and teach nothing. */
  private void requireReadable(List<MaskedText> sample) {
    int unknown = Checkpoint.open(flags.encoder).tokenizer().unknownId();
    double share =
        sample.stream()
            .flatMapToInt(example -> IntStream.of(example.ids()))
            .map(id -> id == unknown ? 1 : 0)
            .average()
            .orElse(1);
    if (share > UNKNOWN_SHARE_REFUSED && !allowUnknownWords) {
      throw new InvalidInputException(
          ("The encoder turns about %d%% of the text into its unknown piece. Give --encoder one that"
                  + " reads the language, or pass --allow-unknown-words.")
              .formatted(Math.round(100 * share)));
    }
  }

  private void score(TrainingLoop.Builder<?> loop, MaskedLanguageModel model, List<Input> held) {
    List<MaskedText> sample = sample(model, held, MOST_DEV_SEQUENCES);
    if (!sample.isEmpty()) {
      DoubleSupplier accuracy = () -> 100 * model.accuracy(sample);
      int checksum = sample.stream().mapToInt(example -> Arrays.hashCode(example.ids())).sum();
      loop.score("accuracy", accuracy)
          .setting("dev", "text with checksum %08x".formatted(checksum));
      if (ProcessGroup.world().rank() == 0) {
        streams.err().printf(Locale.ROOT, "Before: dev accuracy %.4g%n", accuracy.getAsDouble());
      }
    }
  }

  private Input input(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new InvalidInputException(
          Files.exists(file)
              ? file + ": the text is read more than once. Name plain, .gz or .xz files."
              : file + ": there is no such file. Check the path.");
    }
    Input input = Input.of(file).withEncoding(encoding);
    return textColumn == null ? input : input.withTextColumn(textColumn);
  }
}
