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
import dev.stemma.transformer.internal.task.Chunk;
import dev.stemma.transformer.internal.task.TaskInput;
import dev.stemma.transformer.internal.task.TaskLayers;
import dev.stemma.transformer.internal.task.WindowedText;
import dev.stemma.transformer.internal.task.WindowedText.Word;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Entities in a text, from transformers' {@code AutoModelForTokenClassification}. A word has the
 * tag of its first piece, and a long text is read in windows that overlap.
 *
 * {@snippet :
 * try (var tagger = TokenClassifier.load(device, "dslim/bert-base-NER")) {
 *   List<Entity> entities = tagger.entities("Ada Lovelace lived in London.");
 * }
 * }
 */
public final class TokenClassifier extends TaskModel {
  private final CheckpointHead head;

  private TokenClassifier(
      Device device, String name, EncoderOptions options, @Nullable Fresh fresh) {
    super(device, name, options);
    head = new CheckpointHead(backbone, parameters, TaskHead.Kind.TOKEN, fresh);
    loadWeights(fresh != null);
  }

  /** Loads a model for inference. */
  public static TokenClassifier load(Device device, String nameOrFolder) {
    return load(device, nameOrFolder, EncoderOptions.defaults());
  }

  /** Loads a model for inference, with options such as a maximum length. */
  public static TokenClassifier load(Device device, String nameOrFolder, EncoderOptions options) {
    return new TokenClassifier(device, nameOrFolder, options, null);
  }

  /**
   * Loads an encoder for fine-tuning, with a head for these tags that the seed initialises. A
   * tagger that has the same tags in the same order keeps its own head.
   */
  public static TokenClassifier forTraining(
      Device device, String nameOrFolder, List<String> tags, long seed) {
    return forTraining(device, nameOrFolder, tags, seed, EncoderOptions.defaults());
  }

  /** Loads an encoder for fine-tuning, with options such as a maximum length. */
  public static TokenClassifier forTraining(
      Device device, String nameOrFolder, List<String> tags, long seed, EncoderOptions options) {
    return new TokenClassifier(device, nameOrFolder, options, new Fresh(tags, seed));
  }

  /** The tags that a word may get, such as {@code O} and {@code B-PER}. */
  public List<String> labels() {
    return head.labels.names();
  }

  /** A text's entities, in its order. None overlaps another. */
  public List<Entity> entities(String text) {
    return entities(List.of(text)).getFirst();
  }

  /** Each text's entities. */
  public List<List<Entity>> entities(List<String> texts) {
    return results(
        texts,
        String::length,
        text -> job(WindowedText.ofText(inputs, text), TaggedPassage::entities));
  }

  /** A tag for each of the words. One that has no piece, such as an empty one, gets {@code O}. */
  public List<String> tags(List<String> words) {
    return tagAll(List.of(words)).getFirst();
  }

  /** The {@link #tags} of each of many sentences, which is faster than a call for each. */
  public List<List<String>> tagAll(List<List<String>> sentences) {
    return results(
        sentences,
        words -> words.stream().mapToLong(word -> word.length() + 1L).sum(),
        words -> job(WindowedText.ofWords(inputs, words), TaggedPassage::tags));
  }

  /**
   * The cross-entropy at each word's first piece, summed over the words.
   *
   * @throws InvalidInputException if a tag is none of the model's
   */
  public Tensor loss(Step step, List<TaggedWords> examples) {
    List<List<TaskInput>> windows = new ArrayList<>();
    IntStream.Builder targets = IntStream.builder();
    for (TaggedWords example : examples) {
      WindowedText passage = WindowedText.ofWords(inputs, example.words());
      int[] tags = example.tags().stream().mapToInt(head.labels::indexOf).toArray();
      windows.add(passage.windows());
      for (int w = 0; w < passage.windowCount(); w++) {
        IntStream.of(targets(passage, w, windows.getLast().get(w).length(), tags)).forEach(targets);
      }
    }
    return forwardWindows(step, windows).crossEntropySum(targets.build().toArray()).tensor();
  }

  /**
   * The F1 of entities with the right label and words, from 0 to 1, as CoNLL-2003 scores them.
   *
   * @throws InvalidInputException if an example has an entity of a kind that the model lacks
   */
  public double f1(List<TaggedWords> examples) {
    Set<String> kinds = Chunk.of(labels()).stream().map(Chunk::label).collect(Collectors.toSet());
    examples.stream()
        .flatMap(
            e ->
                Chunk.of(e.tags()).stream()
                    .filter(c -> !kinds.contains(c.label()))
                    .map(c -> e.tags().get(c.from())))
        .forEach(head.labels::indexOf);
    List<List<String>> predicted = tagAll(examples.stream().map(TaggedWords::words).toList());
    long right = 0;
    long all = 0;
    for (int i = 0; i < examples.size(); i++) {
      Set<Chunk> gold = Set.copyOf(Chunk.of(examples.get(i).tags()));
      List<Chunk> found = Chunk.of(predicted.get(i));
      right += found.stream().filter(gold::contains).count();
      all += gold.size() + found.size();
    }
    return all == 0 ? 0 : 2.0 * right / all;
  }

  @Override
  TaskLayers top() {
    return head;
  }

  private <T> Job<T> job(WindowedText passage, Function<TaggedPassage, T> reading) {
    return new Job<>(
        passage.windows(), logits -> reading.apply(new TaggedPassage(passage, labels(), logits)));
  }

  /** Each word counts once, in the window that {@link #tags} reads it in. */
  private static int[] targets(WindowedText passage, int window, int length, int[] tags) {
    int[] targets = new int[length];
    Arrays.fill(targets, Losses.SKIP);
    for (int i = 0; i < tags.length; i++) {
      Word word = passage.words().get(i);
      if (word.firstPiece() != WindowedText.NO_PIECE && passage.bestWindow(word) == window) {
        targets[passage.row(word, window)] = tags[i];
      }
    }
    return targets;
  }
}
