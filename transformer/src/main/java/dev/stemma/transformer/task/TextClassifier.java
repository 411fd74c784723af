package dev.stemma.transformer.task;

import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.Tokenizer.Encoding;
import dev.stemma.transformer.internal.model.Head;
import dev.stemma.transformer.internal.task.ClassifierModel;
import dev.stemma.transformer.internal.task.Scoring;
import dev.stemma.transformer.internal.task.TaskModel;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Labels for a text or a pair of texts, as transformers' {@code AutoModelForSequenceClassification}
 * gives them, with truncation. It batches for itself, and threads may share it.
 *
 * {@snippet :
 * String name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english";
 * try (var classifier = TextClassifier.load(device, name)) {
 *   Prediction best = classifier.classify("A warm and funny film.").getFirst();
 * }
 * }
 */
public final class TextClassifier implements AutoCloseable {
  private final ClassifierModel classifier;
  private final TaskModel model;

  private TextClassifier(ClassifierModel classifier) {
    this.classifier = classifier;
    this.model = classifier.model;
  }

  /**
   * Loads a folder, or else a name on the Hugging Face hub, for inference.
   *
   * @throws InvalidInputException if there is no such model, if it has no head for this task, or if
   *     it is damaged or not implemented
   */
  public static TextClassifier load(Device device, String nameOrFolder) {
    return new TextClassifier(ClassifierModel.load(device, nameOrFolder, Head.Kind.SEQUENCE));
  }

  /**
   * Loads an encoder for fine-tuning, with a head for these labels that the seed initialises. A
   * classifier that has the same labels in the same order keeps its own head.
   */
  public static TextClassifier forTraining(
      Device device, String nameOrFolder, List<String> labels, long seed) {
    return new TextClassifier(
        ClassifierModel.forTraining(device, nameOrFolder, Head.Kind.SEQUENCE, labels, seed));
  }

  /** The labels, in the order of the logits. */
  public List<String> labels() {
    return classifier.labels.names();
  }

  /** The pieces that are read of a text or a pair, special ones included. */
  public int maxPieces() {
    return model.inputs.limit();
  }

  /** A logit for each label. */
  public float[] logits(String text) {
    return logits(text, "");
  }

  /** The same for a pair. If it is too long, the longer text loses its end first. */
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
    return model
        .infer(pairs.stream().map(this::encode), classifier.head::apply)
        .toArray(float[][]::new);
  }

  /** [pairs, labels], in one pass of the caller's step, for a loss of one's own. */
  public Tensor pairLogits(Step step, List<TextPair> pairs) {
    return model.forward(step, pairs.stream().map(this::encode).toList(), classifier.head::apply);
  }

  /**
   * All labels, the most probable first. The probabilities are a softmax or, for a model with one
   * output or for several labels a text, each a sigmoid.
   */
  public List<Prediction> classify(String text) {
    return rank(logits(text));
  }

  /** The same for a pair. */
  public List<Prediction> classify(String first, String second) {
    return rank(logits(first, second));
  }

  /** The same for each text. */
  public List<List<Prediction>> classify(List<String> texts) {
    return classifyPairs(alone(texts));
  }

  /** The same for each pair. */
  public List<List<Prediction>> classifyPairs(List<TextPair> pairs) {
    return Stream.of(pairLogits(pairs)).map(this::rank).toList();
  }

  /**
   * The cross-entropy, summed over the examples.
   *
   * @throws InvalidInputException if an example's label is none of the model's
   * @throws IllegalStateException if the model does not choose one label among several
   */
  public Tensor loss(Step step, List<LabeledText> examples) {
    if (classifier.scoring != Scoring.SOFTMAX) {
      throw new IllegalStateException(
          "This model does not choose one label among several. Build its loss on `logits`.");
    }
    int[] targets = examples.stream().mapToInt(e -> classifier.labels.indexOf(e.label())).toArray();
    return Losses.crossEntropy(step, pairLogits(step, texts(examples)), targets);
  }

  /**
   * The share of the examples whose label is the most probable, from 0 to 1.
   *
   * @throws InvalidInputException if an example's label is none of the model's
   */
  public double accuracy(List<LabeledText> examples) {
    examples.forEach(example -> classifier.labels.indexOf(example.label()));
    List<List<Prediction>> ranked = classifyPairs(texts(examples));
    return IntStream.range(0, examples.size())
        .map(i -> ranked.get(i).getFirst().label().equals(examples.get(i).label()) ? 1 : 0)
        .average()
        .orElse(0);
  }

  /**
   * The weights of the encoder and the head, for an optimiser.
   *
   * @throws IllegalStateException unless the model came from {@link #forTraining}
   */
  public Parameters parameters() {
    return model.parameters();
  }

  /** Writes a folder that {@link #load} and transformers load. */
  public void save(Path folder) {
    classifier.save(folder);
  }

  /** Frees the weights. The device stays open. */
  @Override
  public void close() {
    model.close();
  }

  private Encoding encode(TextPair pair) {
    return model.inputs.of(pair.first(), pair.second());
  }

  private List<Prediction> rank(float[] logits) {
    double[] probabilities = classifier.scoring.apply(logits);
    return IntStream.range(0, logits.length)
        .mapToObj(i -> new Prediction(labels().get(i), probabilities[i]))
        .sorted(Comparator.comparingDouble(Prediction::probability).reversed())
        .toList();
  }

  private static List<TextPair> alone(List<String> texts) {
    return texts.stream().map(text -> new TextPair(text, "")).toList();
  }

  private static List<TextPair> texts(List<LabeledText> examples) {
    return examples.stream().map(e -> new TextPair(e.text(), e.second())).toList();
  }
}
