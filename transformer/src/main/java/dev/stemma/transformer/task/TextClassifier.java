package dev.stemma.transformer.task;

import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.TaskHead;
import dev.stemma.transformer.internal.task.CheckpointHead;
import dev.stemma.transformer.internal.task.CheckpointHead.Fresh;
import dev.stemma.transformer.internal.task.Scoring;
import dev.stemma.transformer.internal.task.TaskInput;
import dev.stemma.transformer.internal.task.TaskLayers;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Labels for a text or a pair of texts, as transformers' {@code AutoModelForSequenceClassification}
 * gives them, with truncation.
 *
 * {@snippet :
 * String name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english";
 * try (var classifier = TextClassifier.load(device, name)) {
 *   Prediction best = classifier.classify("A warm and funny film.").getFirst();
 * }
 * }
 */
public final class TextClassifier extends TaskModel {
  private final CheckpointHead head;

  private TextClassifier(
      Device device, String name, EncoderOptions options, @Nullable Fresh fresh) {
    super(device, name, options);
    head = new CheckpointHead(backbone, parameters, TaskHead.Kind.SEQUENCE, fresh);
    loadWeights(fresh != null);
  }

  /** Loads a model for inference. */
  public static TextClassifier load(Device device, String nameOrFolder) {
    return load(device, nameOrFolder, EncoderOptions.defaults());
  }

  /** Loads a model for inference, with options such as a maximum length. */
  public static TextClassifier load(Device device, String nameOrFolder, EncoderOptions options) {
    return new TextClassifier(device, nameOrFolder, options, null);
  }

  /**
   * Loads an encoder for fine-tuning, with a head for these labels that the seed initialises. A
   * classifier that has the same labels in the same order keeps its own head.
   */
  public static TextClassifier forTraining(
      Device device, String nameOrFolder, List<String> labels, long seed) {
    return forTraining(device, nameOrFolder, labels, seed, EncoderOptions.defaults());
  }

  /** Loads an encoder for fine-tuning, with options such as a maximum length. */
  public static TextClassifier forTraining(
      Device device, String nameOrFolder, List<String> labels, long seed, EncoderOptions options) {
    return new TextClassifier(device, nameOrFolder, options, new Fresh(labels, seed));
  }

  /** The labels, in the order of the logits. */
  public List<String> labels() {
    return head.labels.names();
  }

  /** A logit for each label. */
  public float[] logits(String text) {
    return logits(text, "");
  }

  /** A logit for each label of a pair. If it is too long, the longer text loses its end first. */
  public float[] logits(String first, String second) {
    return pairLogits(List.of(new TextPair(first, second)))[0];
  }

  /** Each text's logits. */
  public float[][] logits(List<String> texts) {
    return pairLogits(alone(texts));
  }

  /** [texts, labels], in one pass of the caller's step, for a loss of one's own. */
  public Tensor logits(Step step, List<String> texts) {
    return pairLogits(step, alone(texts));
  }

  /** Each pair's logits. */
  public float[][] pairLogits(List<TextPair> pairs) {
    return outputs(pairs, TaskModel::chars, this::encode);
  }

  /** [pairs, labels], in one pass of the caller's step, for a loss of one's own. */
  public Tensor pairLogits(Step step, List<TextPair> pairs) {
    return forward(step, pairs.stream().map(this::encode).toList()).tensor();
  }

  /**
   * All labels, the most probable first. The probabilities are a softmax or, for a model with one
   * output or for several labels a text, each a sigmoid.
   */
  public List<Prediction> classify(String text) {
    return rank(logits(text));
  }

  /** A pair's labels, the most probable first. */
  public List<Prediction> classify(String first, String second) {
    return rank(logits(first, second));
  }

  /** Each text's labels, the most probable first. */
  public List<List<Prediction>> classify(List<String> texts) {
    return classifyPairs(alone(texts));
  }

  /** Each pair's labels, the most probable first. */
  public List<List<Prediction>> classifyPairs(List<TextPair> pairs) {
    return Stream.of(pairLogits(pairs)).map(this::rank).toList();
  }

  /**
   * How well each text answers a query, from 0 to 1: the sigmoid of a reranker's output.
   *
   * @throws InvalidInputException unless the model has one output
   */
  public double[] relevance(String query, List<String> texts) {
    if (labels().size() != 1) {
      throw new InvalidInputException(
          "A reranker has one output, and this model has "
              + labels()
              + ". Load a cross-encoder for ranking.");
    }
    return classifyPairs(texts.stream().map(text -> new TextPair(query, text)).toList()).stream()
        .mapToDouble(only -> only.getFirst().probability())
        .toArray();
  }

  /**
   * The cross-entropy, summed over the examples.
   *
   * @throws InvalidInputException if an example's label is none of the model's
   * @throws IllegalStateException if the model does not choose one label among several
   */
  public Tensor loss(Step step, List<LabeledText> examples) {
    if (head.scoring != Scoring.SOFTMAX) {
      throw new IllegalStateException(
          "This model does not choose one label among several. Build its loss on `logits`.");
    }
    int[] targets = examples.stream().mapToInt(e -> head.labels.indexOf(e.label())).toArray();
    return Losses.crossEntropy(step, pairLogits(step, texts(examples)), targets);
  }

  /**
   * The share of the examples whose label is the most probable, from 0 to 1.
   *
   * @throws InvalidInputException if an example's label is none of the model's
   */
  public double accuracy(List<LabeledText> examples) {
    examples.forEach(example -> head.labels.indexOf(example.label()));
    List<List<Prediction>> ranked = classifyPairs(texts(examples));
    return IntStream.range(0, examples.size())
        .map(i -> ranked.get(i).getFirst().label().equals(examples.get(i).label()) ? 1 : 0)
        .average()
        .orElse(0);
  }

  @Override
  TaskLayers top() {
    return head;
  }

  private TaskInput encode(TextPair pair) {
    return inputs.of(pair.first(), pair.second());
  }

  private List<Prediction> rank(float[] logits) {
    return Prediction.ranked(labels(), head.scoring.apply(logits));
  }

  private static List<TextPair> alone(List<String> texts) {
    return texts.stream().map(text -> new TextPair(text, "")).toList();
  }

  private static List<TextPair> texts(List<LabeledText> examples) {
    return examples.stream().map(e -> new TextPair(e.text(), e.second())).toList();
  }
}
