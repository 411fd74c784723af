package dev.stemma.cli.internal;

import dev.stemma.parser.Task;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.internal.Destination;
import dev.stemma.train.internal.Job;
import dev.stemma.train.internal.Knob;
import dev.stemma.train.internal.Method;
import dev.stemma.train.internal.Recipe;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that {@code train} and {@code pretrain} share. */
final class TrainingFlags {
  @Option(
      names = "--encoder",
      paramLabel = "NAME|DIR",
      description = "A model on the Hugging Face hub, or a folder.")
  private @Nullable String encoder;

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
  private long seed = Method.DEFAULT_SEED;

  @Option(names = "--resume", description = "Go on with an unfinished run, if there is one.")
  private boolean resume;

  @Option(names = "--overwrite", description = "Replace the model or the run in the folder.")
  private boolean overwrite;

  @Option(
      names = "--checkpoint-steps",
      paramLabel = "N",
      description = "Steps between checkpoints (default: one every three minutes).")
  private @Nullable Long checkpointSteps;

  private final Map<Knob, Double> knobs = new EnumMap<>(Knob.class);

  @Option(names = "--layers", paramLabel = "N", description = "Keep the encoder's first N layers.")
  void layers(int layers) {
    knobs.put(Knob.LAYERS, (double) layers);
  }

  @Option(names = "--epochs", paramLabel = "N", description = "Passes over the training trees.")
  void epochs(int epochs) {
    knobs.put(Knob.EPOCHS, (double) epochs);
  }

  @Option(
      names = "--max-steps",
      paramLabel = "N",
      description = "Train for this many updates, unless --epochs ends the run sooner.")
  void maxSteps(int steps) {
    knobs.put(Knob.MAX_STEPS, (double) steps);
  }

  @Option(names = "--batch-words", paramLabel = "N", description = "Words in one update.")
  void batchWords(int words) {
    knobs.put(Knob.BATCH_WORDS, (double) words);
  }

  @Option(names = "--batch-sentences", paramLabel = "N", description = "Sentences in one update.")
  void batchSentences(int sentences) {
    knobs.put(Knob.BATCH_SENTENCES, (double) sentences);
  }

  @Option(names = "--segmenter-steps", paramLabel = "N", description = "Updates of the segmenter.")
  void segmenterSteps(int steps) {
    knobs.put(Knob.SEGMENTER_STEPS, (double) steps);
  }

  @Option(names = "--lr", paramLabel = "X", description = "The encoder's peak learning rate.")
  void rate(double rate) {
    knobs.put(Knob.LR, rate);
  }

  @Option(names = "--head-lr", paramLabel = "X", description = "The decoder's peak learning rate.")
  void headRate(double rate) {
    knobs.put(Knob.HEAD_LR, rate);
  }

  @Option(
      names = "--warmup",
      paramLabel = "X",
      description = "The share of steps with rising rates.")
  void warmUp(double share) {
    knobs.put(Knob.WARMUP, share);
  }

  @Option(
      names = "--dropout",
      paramLabel = "X",
      description = "Every dropout rate, the encoder's and the decoder's.")
  void dropout(double rate) {
    knobs.put(Knob.DROPOUT, rate);
  }

  boolean hasEncoder() {
    return encoder != null;
  }

  Decoder usualDecoder() {
    return recipe.decoder();
  }

  /** A segmenter alone needs no encoder. */
  Job job(Decoder decoder) {
    if (encoder == null && !tasks.equals(Set.of(Task.SEGMENT))) {
      throw new InvalidInputException(
          "--encoder is missing. Name a model on the Hugging Face hub, or a folder.");
    }
    return job(Objects.requireNonNullElse(encoder, "none"), decoder);
  }

  Job job(String start, Decoder decoder) {
    return new Job(
        start, train, dev, lexicon, encoding, new Method(recipe, decoder, tasks, seed, knobs));
  }

  Destination destination() {
    if (resume && overwrite) {
      throw new InvalidInputException(
          "--resume keeps an earlier run and --overwrite drops it. Pass one of them.");
    }
    if (checkpointSteps != null && checkpointSteps < 1) {
      throw new InvalidInputException(
          "--checkpoint-steps is " + checkpointSteps + ". Give a whole number from 1.");
    }
    Destination.Mode mode = overwrite ? Destination.Mode.OVERWRITE : Destination.Mode.CREATE;
    return new Destination(
        out,
        resume ? Destination.Mode.RESUME : mode,
        checkpointSteps == null ? 0 : checkpointSteps);
  }
}
