package dev.stemma.cli.internal;

import dev.stemma.parser.Task;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.Training;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that {@code train} and {@code pretrain} share. */
final class TrainingFlags {
  enum Decoder {
    BIAFFINE,
    BILINEAR,
    ATTENTIVE
  }

  enum Recipe {
    DEFAULT,
    TWO_STAGE,
    DIAPARSER
  }

  @Option(
      names = "--encoder",
      paramLabel = "NAME|DIR",
      description =
          "A model on the Hugging Face hub, or a folder (default: one for the data's language).")
  private @Nullable String encoder;

  @Option(
      names = "--allow-unknown-words",
      description = "Train though the encoder cannot read many of the words.")
  private boolean allowUnknownWords;

  @Option(
      names = "--train",
      required = true,
      arity = "1..*",
      paramLabel = "FILE",
      description = "Trees in CoNLL-U or CoNLL-X: plain, .gz or .xz.")
  private List<Path> train;

  @Option(
      names = "--dev",
      arity = "1..*",
      paramLabel = "FILE",
      description = "Trees that choose the best epoch. Without them the last is kept.")
  private List<Path> dev = new ArrayList<>();

  @Option(
      names = "--lexicon",
      arity = "1..*",
      paramLabel = "FILE",
      description =
          "More words: on each line a form, its lemma and its UPOS, or the first of these.")
  private List<Path> lexicon = new ArrayList<>();

  @Option(names = "--out", required = true, paramLabel = "DIR", description = "The model's folder.")
  private Path out;

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of the files (default: UTF-8).")
  private @Nullable Charset encoding;

  @Option(
      names = "--tasks",
      split = ",",
      paramLabel = "NAME",
      description =
          "What to learn, of tree, graph, tags and segment (default: all that the data has; for pretrain, tree).")
  private Set<Task> tasks = EnumSet.noneOf(Task.class);

  @Option(names = "--recipe", paramLabel = "NAME", description = "default, two-stage or diaparser.")
  private Recipe recipe = Recipe.DEFAULT;

  @Option(names = "--seed", paramLabel = "N", description = "Of all random choices (default: 1).")
  private long seed = 1;

  @Option(names = "--resume", description = "Go on with an unfinished run, if there is one.")
  private boolean resume;

  @Option(names = "--overwrite", description = "Replace the model or the run in the folder.")
  private boolean overwrite;

  @Option(
      names = "--checkpoint-steps",
      paramLabel = "N",
      description = "Steps between checkpoints (default: one every three minutes).")
  private @Nullable Long checkpointSteps;

  @Option(names = "--layers", paramLabel = "N", description = "Keep the encoder's first N layers.")
  private @Nullable Integer layers;

  @Option(
      names = "--arc-size",
      paramLabel = "N",
      description = "The width of the biaffine decoder for arcs (default: 500).")
  private @Nullable Integer arcSize;

  @Option(
      names = "--label-size",
      paramLabel = "N",
      description = "Its width for labels (default: 100).")
  private @Nullable Integer labelSize;

  @Option(
      names = "--freeze-embeddings",
      description = "Leave the encoder's embeddings as they are.")
  private boolean freezeEmbeddings;

  @Option(names = "--epochs", paramLabel = "N", description = "Passes over the training trees.")
  private @Nullable Integer epochs;

  @Option(
      names = "--max-steps",
      paramLabel = "N",
      description = "Train for this many updates, unless --epochs ends the run sooner.")
  private @Nullable Integer maxSteps;

  @Option(names = "--batch-words", paramLabel = "N", description = "Words in one update.")
  private @Nullable Integer batchWords;

  @Option(names = "--batch-sentences", paramLabel = "N", description = "Sentences in one update.")
  private @Nullable Integer batchSentences;

  @Option(names = "--segmenter-steps", paramLabel = "N", description = "Updates of the segmenter.")
  private @Nullable Integer segmenterSteps;

  @Option(names = "--rescorer-steps", paramLabel = "N", description = "Updates of its rescorer.")
  private @Nullable Integer rescorerSteps;

  @Option(names = "--lr", paramLabel = "X", description = "The encoder's peak learning rate.")
  private @Nullable Double lr;

  @Option(names = "--head-lr", paramLabel = "X", description = "The decoder's peak learning rate.")
  private @Nullable Double headLr;

  @Option(
      names = "--warmup",
      paramLabel = "X",
      description = "The share of steps with rising rates.")
  private @Nullable Double warmup;

  @Option(
      names = "--dropout",
      paramLabel = "X",
      description = "Every dropout rate, the encoder's and the decoder's.")
  private @Nullable Double dropout;

  boolean hasEncoder() {
    return encoder != null;
  }

  Training.Builder fromEncoder() {
    return encoder == null ? Training.fromSuitableEncoder() : Training.fromEncoder(encoder);
  }

  /** Adds these flags to a command's own, and trains. */
  void run(Training.Builder settings, DeviceFlags device, Streams streams) {
    if (resume && overwrite) {
      throw new InvalidInputException(
          "--resume keeps an earlier run and --overwrite drops it. Pass one of them.");
    }
    settings
        .data(train.toArray(Path[]::new))
        .dev(dev.toArray(Path[]::new))
        .lexicon(lexicon.toArray(Path[]::new))
        .recipe(Choices.of(recipe))
        .seed(seed);
    tasks.stream().findFirst().ifPresent(one -> settings.tasks(one, tasks.toArray(Task[]::new)));
    Optional.ofNullable(encoding).ifPresent(settings::encoding);
    Optional.ofNullable(checkpointSteps).ifPresent(settings::checkpointSteps);
    Optional.ofNullable(layers).ifPresent(settings::layers);
    Optional.ofNullable(arcSize).ifPresent(settings::arcSize);
    Optional.ofNullable(labelSize).ifPresent(settings::labelSize);
    Optional.ofNullable(epochs).ifPresent(settings::epochs);
    Optional.ofNullable(maxSteps).ifPresent(settings::maxSteps);
    Optional.ofNullable(batchWords).ifPresent(settings::batchWords);
    Optional.ofNullable(batchSentences).ifPresent(settings::batchSentences);
    Optional.ofNullable(segmenterSteps).ifPresent(settings::segmenterSteps);
    Optional.ofNullable(rescorerSteps).ifPresent(settings::rescorerSteps);
    Optional.ofNullable(lr).ifPresent(settings::lr);
    Optional.ofNullable(headLr).ifPresent(settings::headLr);
    Optional.ofNullable(warmup).ifPresent(settings::warmup);
    Optional.ofNullable(dropout).ifPresent(settings::dropout);
    if (freezeEmbeddings) {
      settings.freezeEmbeddings();
    }
    if (allowUnknownWords) {
      settings.allowUnknownWords();
    }
    Training training =
        (resume ? settings.resume() : overwrite ? settings.overwrite() : settings).build();
    device.use(
        streams,
        opened -> {
          try (StatusLine status = new StatusLine(streams)) {
            training.run(opened, out, new TrainingDisplay(status));
          }
        });
  }
}
