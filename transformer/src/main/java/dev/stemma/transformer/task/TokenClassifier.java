package dev.stemma.transformer.task;

import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.Tokenizer.Encoding;
import dev.stemma.transformer.internal.model.Head;
import dev.stemma.transformer.internal.task.Chunk;
import dev.stemma.transformer.internal.task.ClassifierModel;
import dev.stemma.transformer.internal.task.Passage;
import dev.stemma.transformer.internal.task.Passage.Word;
import dev.stemma.transformer.internal.task.TaskModel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Entities in a text, from transformers' {@code AutoModelForTokenClassification}. A word has the
 * tag of its first piece, and a long text is read in windows that overlap. It batches for itself,
 * and threads may share it.
 *
 * {@snippet :
 * try (var tagger = TokenClassifier.load(device, "dslim/bert-base-NER")) {
 *   List<Entity> entities = tagger.entities("Ada Lovelace lived in London.");
 * }
 * }
 */
public final class TokenClassifier implements AutoCloseable {
  /** Enough to fill passes, and few enough that a long list's pieces are never all in memory. */
  private static final int TEXTS_AT_ONCE = 1_024;

  /** Sets the dropout masks of an example's later windows apart from other examples'. */
  private static final int PLACES_PER_WINDOW = 1 << 20;

  private final ClassifierModel classifier;
  private final TaskModel model;

  private TokenClassifier(ClassifierModel classifier) {
    this.classifier = classifier;
    this.model = classifier.model;
  }

  /**
   * Loads a folder, or else a name on the Hugging Face hub, for inference.
   *
   * @throws InvalidInputException if there is no such model, if it has no head for this task, or if
   *     it is damaged or not implemented
   */
  public static TokenClassifier load(Device device, String nameOrFolder) {
    return new TokenClassifier(ClassifierModel.load(device, nameOrFolder, Head.Kind.TOKEN));
  }

  /**
   * Loads an encoder for fine-tuning, with a head for these tags that the seed initialises. A
   * tagger that has the same tags in the same order keeps its own head.
   */
  public static TokenClassifier forTraining(
      Device device, String nameOrFolder, List<String> tags, long seed) {
    return new TokenClassifier(
        ClassifierModel.forTraining(device, nameOrFolder, Head.Kind.TOKEN, tags, seed));
  }

  /** The tags that a word may get, such as {@code O} and {@code B-PER}. */
  public List<String> labels() {
    return classifier.labels.names();
  }

  /** A text's entities, in its order. None overlaps another. */
  public List<Entity> entities(String text) {
    return entities(List.of(text)).getFirst();
  }

  /** The same for each text. */
  public List<List<Entity>> entities(List<String> texts) {
    return tag(texts.stream().map(text -> Passage.ofText(model, text)), TaggedPassage::entities);
  }

  /** A tag for each of the words. One that has no piece, such as an empty one, gets {@code O}. */
  public List<String> tags(List<String> words) {
    return tag(Stream.of(Passage.ofWords(model, words)), TaggedPassage::tags).getFirst();
  }

  /**
   * The cross-entropy at each word's first piece, summed over the words.
   *
   * @throws InvalidInputException if a tag is none of the model's
   */
  public Tensor loss(Step step, List<TaggedWords> examples) {
    List<Encoding> windows = new ArrayList<>();
    IntStream.Builder places = IntStream.builder();
    IntStream.Builder targets = IntStream.builder();
    for (int e = 0; e < examples.size(); e++) {
      Passage passage = Passage.ofWords(model, examples.get(e).words());
      int[] tags = examples.get(e).tags().stream().mapToInt(classifier.labels::indexOf).toArray();
      for (int w = 0; w < passage.windowCount(); w++) {
        windows.add(passage.window(w));
        places.add(step.place(e) + w * PLACES_PER_WINDOW);
        IntStream.of(targets(passage, w, windows.getLast().ids().length, tags)).forEach(targets);
      }
    }
    Step ofWindows = step.withPlaces(places.build().toArray());
    Tensor logits = model.forward(ofWindows, windows, classifier.head::apply);
    return Losses.crossEntropy(step, logits, targets.build().toArray());
  }

  /** The F1 of entities with the right label and words, from 0 to 1, as CoNLL-2003 scores them. */
  public double f1(List<TaggedWords> examples) {
    List<List<String>> predicted =
        tag(examples.stream().map(e -> Passage.ofWords(model, e.words())), TaggedPassage::tags);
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

  private <T> List<T> tag(Stream<Passage> passages, Function<TaggedPassage, T> reading) {
    return passages
        .gather(Gatherers.windowFixed(TEXTS_AT_ONCE))
        .flatMap(some -> tagTogether(some).stream().map(reading))
        .toList();
  }

  private List<TaggedPassage> tagTogether(List<Passage> passages) {
    Stream<Encoding> windows =
        passages.stream().flatMap(p -> IntStream.range(0, p.windowCount()).mapToObj(p::window));
    List<float[]> logits = model.infer(windows, classifier.head::apply);
    List<TaggedPassage> tagged = new ArrayList<>();
    int first = 0;
    for (Passage passage : passages) {
      int end = first + passage.windowCount();
      tagged.add(new TaggedPassage(passage, labels(), logits.subList(first, end)));
      first = end;
    }
    return tagged;
  }

  /** Each word counts once, in the window that {@link #tags} reads it in. */
  private static int[] targets(Passage passage, int window, int length, int[] tags) {
    int[] targets = new int[length];
    Arrays.fill(targets, Losses.SKIP);
    for (int i = 0; i < tags.length; i++) {
      Word word = passage.words().get(i);
      if (word.firstPiece() != Passage.NO_PIECE && passage.bestWindow(word) == window) {
        targets[passage.row(word, window)] = tags[i];
      }
    }
    return targets;
  }
}
