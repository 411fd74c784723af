package dev.stemma.transformer.task;

import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.TaskHead;
import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.Tokenizer.Encoding;
import dev.stemma.transformer.internal.task.CheckpointHead;
import dev.stemma.transformer.internal.task.CheckpointHead.Fresh;
import dev.stemma.transformer.internal.task.Scoring;
import dev.stemma.transformer.internal.task.TaskInput;
import dev.stemma.transformer.internal.task.TaskLayers;
import dev.stemma.transformer.internal.task.WindowedText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The likeliest words for a gap, from transformers' {@code AutoModelForMaskedLM}. Training it goes
 * on pretraining its encoder.
 *
 * {@snippet :
 * try (var model = MaskedLanguageModel.load(device, "FacebookAI/roberta-base")) {
 *   String word = model.fill("The capital of France is <mask>.").getFirst().label();
 * }
 * }
 */
public final class MaskedLanguageModel extends TaskModel {
  private static final int USUAL_COUNT = 5;
  private static final double MASKED_SHARE = 0.15;

  private final CheckpointHead head;
  private final Tokenizer tokenizer;
  private final int maskId;
  private final int[] ordinaryIds;

  private MaskedLanguageModel(
      Device device, String name, EncoderOptions options, @Nullable Fresh fresh) {
    super(device, name, options);
    head = new CheckpointHead(backbone, parameters, TaskHead.Kind.MASKED_WORD, fresh);
    tokenizer = backbone.tokenizer;
    maskId =
        tokenizer
            .maskId()
            .orElseThrow(
                () -> new InvalidInputException(name + " has no mask_token. Choose another."));
    ordinaryIds = IntStream.range(0, tokenizer.vocabularySize()).filter(this::isOrdinary).toArray();
    loadWeights(fresh != null);
  }

  /** Loads a model for inference. */
  public static MaskedLanguageModel load(Device device, String nameOrFolder) {
    return load(device, nameOrFolder, EncoderOptions.defaults());
  }

  /** Loads a model for inference, with options such as a maximum length. */
  public static MaskedLanguageModel load(
      Device device, String nameOrFolder, EncoderOptions options) {
    return new MaskedLanguageModel(device, nameOrFolder, options, null);
  }

  /** Loads an encoder for pretraining. If it has no head for this, the seed initialises one. */
  public static MaskedLanguageModel forTraining(Device device, String nameOrFolder, long seed) {
    return forTraining(device, nameOrFolder, seed, EncoderOptions.defaults());
  }

  /** Loads an encoder for pretraining, with options such as random weights. */
  public static MaskedLanguageModel forTraining(
      Device device, String nameOrFolder, long seed, EncoderOptions options) {
    return new MaskedLanguageModel(device, nameOrFolder, options, new Fresh(List.of(), seed));
  }

  /** How a text spells a gap, such as {@code [MASK]} or {@code <mask>}. */
  public String maskToken() {
    return tokenizer.piece(maskId);
  }

  /**
   * The five likeliest pieces for a text's gap, with no space round them.
   *
   * @throws InvalidInputException unless the text has one {@link #maskToken}
   */
  public List<Prediction> fill(String text) {
    List<List<Prediction>> gaps = fillAll(List.of(text), USUAL_COUNT).getFirst();
    if (gaps.size() > 1) {
      throw new InvalidInputException(
          "The text has %d gaps. Leave one, or use `fillAll`.".formatted(gaps.size()));
    }
    return gaps.getFirst();
  }

  /**
   * For each text, and each of its gaps, so many of the likeliest pieces. In a long text, a gap is
   * read in the window where it is farthest from a cut.
   *
   * @throws InvalidInputException if a text has no {@link #maskToken}
   */
  public List<List<List<Prediction>>> fillAll(List<String> texts, int count) {
    if (count < 1) {
      throw new InvalidInputException("Ask for at least 1 piece, not " + count + ".");
    }
    return results(
        texts,
        String::length,
        text ->
            new Job<>(
                gapsOf(text),
                windows -> rows(windows).stream().map(row -> rank(row, count)).toList()));
  }

  /**
   * Hides pieces as BERT does: of 15%, 80% become the mask, 10% a random piece, and 10% stay. A
   * text gives an example for each {@link #maxPieces}, and a blank one none. It uses no device.
   *
   * @param seed should differ for each text and each epoch
   */
  public List<MaskedText> mask(String text, long seed) {
    RandomGenerator random = new SplittableRandom(seed);
    List<MaskedText> examples = new ArrayList<>();
    WindowedText passage = WindowedText.withoutOverlap(inputs, text);
    for (int w = 0; w < passage.windowCount(); w++) {
      int[] ids = passage.window(w).ids();
      int[] places = IntStream.range(0, ids.length).filter(i -> isOrdinary(ids[i])).toArray();
      if (places.length > 0) {
        examples.add(hide(ids, places, random));
      }
    }
    return examples;
  }

  /** The cross-entropy, summed over the pieces to predict. */
  public Tensor loss(Step step, List<MaskedText> examples) {
    return forward(step, examples.stream().map(MaskedLanguageModel::input).toList())
        .crossEntropySum(examples.stream().flatMapToInt(MaskedText::hidden).toArray())
        .tensor();
  }

  /** The share of the pieces to predict that are the likeliest in their places, from 0 to 1. */
  public double accuracy(List<MaskedText> examples) {
    List<Long> guessed =
        results(
            examples,
            e -> (long) CHARS_PER_PIECE * e.ids().length,
            e -> new Job<>(List.of(input(e)), window -> guessed(e, rows(window))));
    double right = guessed.stream().mapToLong(n -> n).sum();
    return right / Math.max(1, examples.stream().mapToLong(MaskedText::count).sum());
  }

  @Override
  TaskLayers top() {
    return head;
  }

  @Override
  Var inferred(Var logits) {
    return logits.softmax(1);
  }

  /** Draws from {@code places} without putting back. */
  private MaskedText hide(int[] ids, int[] places, RandomGenerator random) {
    int[] targets = new int[ids.length];
    Arrays.fill(targets, Losses.SKIP);
    for (int i = 0; i < Math.max(1, Math.round(MASKED_SHARE * places.length)); i++) {
      int drawn = random.nextInt(i, places.length);
      int place = places[drawn];
      places[drawn] = places[i];
      targets[place] = ids[place];
      ids[place] =
          switch (random.nextInt(10)) {
            case 0 -> ids[place];
            case 1 -> ordinaryIds[random.nextInt(ordinaryIds.length)];
            default -> maskId;
          };
    }
    return new MaskedText(ids, targets);
  }

  private static long guessed(MaskedText example, List<float[]> rows) {
    int[] hidden = example.hidden().toArray();
    return IntStream.range(0, hidden.length)
        .filter(i -> Scoring.best(rows.get(i)) == hidden[i])
        .count();
  }

  private boolean isOrdinary(int id) {
    return !tokenizer.isSpecial(id);
  }

  private static TaskInput input(MaskedText example) {
    int[] ids = example.ids();
    return new TaskInput(new Encoding(ids, new int[ids.length]), example.places());
  }

  private List<TaskInput> gapsOf(String text) {
    List<TaskInput> windows = WindowedText.ofPieces(inputs, text, maskId).windowsWithWords();
    if (windows.isEmpty()) {
      throw new InvalidInputException("A text has no gap. Write one as " + maskToken() + ".");
    }
    return windows;
  }

  /** Parts each window's [gaps, vocabulary]. */
  private List<float[]> rows(List<float[]> windows) {
    int size = backbone.vocabulary();
    List<float[]> rows = new ArrayList<>();
    for (float[] window : windows) {
      for (int from = 0; from < window.length; from += size) {
        rows.add(Arrays.copyOfRange(window, from, from + size));
      }
    }
    return rows;
  }

  /** A table may have spare rows, which spell nothing. */
  private List<Prediction> rank(float[] probabilities, int count) {
    return IntStream.of(Scoring.highest(probabilities, tokenizer.vocabularySize(), count))
        .mapToObj(id -> new Prediction(spell(id), probabilities[id]))
        .toList();
  }

  private String spell(int id) {
    String piece = tokenizer.decode(id);
    return piece.isBlank() ? piece : piece.strip();
  }
}
