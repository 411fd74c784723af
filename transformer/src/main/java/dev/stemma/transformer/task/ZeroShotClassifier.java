package dev.stemma.transformer.task;

import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.TaskHead;
import dev.stemma.transformer.internal.task.CheckpointHead;
import dev.stemma.transformer.internal.task.Scoring;
import dev.stemma.transformer.internal.task.TaskInput;
import dev.stemma.transformer.internal.task.TaskLayers;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * Labels that a model was never taught, as transformers' zero-shot pipeline gives them: an
 * entailment model judges whether a text implies a sentence that names the label.
 *
 * {@snippet :
 * try (var model = ZeroShotClassifier.load(device, "cross-encoder/nli-MiniLM2-L6-H768")) {
 *   Prediction best = model.classify("The ferry is late.", List.of("travel", "food")).getFirst();
 * }
 * }
 */
public final class ZeroShotClassifier extends TaskModel {
  private final CheckpointHead head;
  private final int entailment;
  private final int contradiction;

  private ZeroShotClassifier(Device device, String name, EncoderOptions options, boolean training) {
    super(device, name, options);
    head = new CheckpointHead(backbone, parameters, TaskHead.Kind.SEQUENCE, null);
    OptionalInt entails = judgementThatBegins("entail");
    if (entails.isEmpty() || judgements().size() < 2) {
      throw new InvalidInputException(
          "%s is no entailment model: its labels are %s. Name one that was trained on NLI."
              .formatted(name, judgements().stream().limit(10).toList()));
    }
    entailment = entails.getAsInt();
    contradiction =
        judgementThatBegins("contradict").orElse(entailment == 0 ? judgements().size() - 1 : 0);
    loadWeights(training);
  }

  /** Loads an entailment model for inference. */
  public static ZeroShotClassifier load(Device device, String nameOrFolder) {
    return load(device, nameOrFolder, EncoderOptions.defaults());
  }

  /** Loads an entailment model for inference, with options such as a maximum length. */
  public static ZeroShotClassifier load(
      Device device, String nameOrFolder, EncoderOptions options) {
    return new ZeroShotClassifier(device, nameOrFolder, options, false);
  }

  /** Loads an entailment model for fine-tuning. A {@link TextClassifier} trains a new one. */
  public static ZeroShotClassifier forTraining(Device device, String nameOrFolder) {
    return forTraining(device, nameOrFolder, EncoderOptions.defaults());
  }

  /** Loads an entailment model for fine-tuning, with options such as a maximum length. */
  public static ZeroShotClassifier forTraining(
      Device device, String nameOrFolder, EncoderOptions options) {
    return new ZeroShotClassifier(device, nameOrFolder, options, true);
  }

  /** What the model itself says of a pair, such as {@code entailment} and {@code neutral}. */
  public List<String> judgements() {
    return head.labels.names();
  }

  /** The labels, the most probable first. A long text loses its end. */
  public List<Prediction> classify(String text, List<String> labels) {
    return classify(text, Candidates.of(labels));
  }

  /** The candidates' labels, the most probable first. A single one is judged alone. */
  public List<Prediction> classify(String text, Candidates candidates) {
    return classify(List.of(text), candidates).getFirst();
  }

  /**
   * For each text, the candidates' labels, the most probable first.
   *
   * @throws InvalidInputException if a label leaves no room for a text
   */
  public List<List<Prediction>> classify(List<String> texts, Candidates candidates) {
    return results(
        texts,
        text ->
            (long) candidates.labels().size() * (text.length() + candidates.template().length()),
        text -> new Job<>(pairs(text, candidates), logits -> rank(logits, candidates)));
  }

  /**
   * The cross-entropy, summed over the examples: each a text, a hypothesis and one of the {@link
   * #judgements}.
   */
  public Tensor loss(Step step, List<LabeledText> examples) {
    return forward(step, examples.stream().map(e -> inputs.cutFirst(e.text(), e.second())).toList())
        .crossEntropySum(examples.stream().mapToInt(e -> head.labels.indexOf(e.label())).toArray())
        .tensor();
  }

  @Override
  TaskLayers top() {
    return head;
  }

  private List<TaskInput> pairs(String text, Candidates candidates) {
    return candidates.labels().stream()
        .map(label -> inputs.cutFirst(text, candidates.template().replace("{}", label)))
        .toList();
  }

  /** A softmax of two logits is the sigmoid of their difference. */
  private List<Prediction> rank(List<float[]> logits, Candidates candidates) {
    boolean alone = candidates.multiLabel() || logits.size() == 1;
    float[] scores = new float[logits.size()];
    for (int i = 0; i < scores.length; i++) {
      scores[i] = logits.get(i)[entailment] - (alone ? logits.get(i)[contradiction] : 0);
    }
    return Prediction.ranked(
        candidates.labels(), (alone ? Scoring.SIGMOID : Scoring.SOFTMAX).apply(scores));
  }

  private OptionalInt judgementThatBegins(String start) {
    return IntStream.range(0, judgements().size())
        .filter(i -> judgements().get(i).toLowerCase(Locale.ROOT).startsWith(start))
        .findFirst();
  }
}
