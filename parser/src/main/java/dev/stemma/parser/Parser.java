package dev.stemma.parser;

import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.io.Entry;
import dev.stemma.parser.internal.io.InputFormat;
import dev.stemma.parser.internal.io.Limits;
import dev.stemma.parser.internal.io.Reading;
import dev.stemma.parser.internal.io.SentenceReader;
import dev.stemma.parser.internal.io.TextLines;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.store.BundledModel;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.InvalidInputException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A trained dependency parser. Threads may share one.
 *
 * {@snippet :
 * try (Parser parser = Parser.english()) {
 *   for (Sentence sentence : parser.parse("She wants to leave.")) {
 *     sentence.words().forEach(w -> System.out.println(w.form() + " " + w.head()));
 *   }
 * }
 * }
 *
 * <p>It fills the columns of its {@link #tasks} from the forms alone, and keeps all else.
 */
public final class Parser implements AutoCloseable {
  private static final Reading RAW_TEXT =
      new Reading(InputFormat.TEXT, StandardCharsets.UTF_8, true);

  /** A stream is parsed in batches of about this many words. */
  private static final int STREAMED_WORDS = 8_192;

  private final Device device;
  private final Annotator annotator;
  private final ReadWriteLock use = new ReentrantReadWriteLock();
  private boolean closed;

  private Parser(DeviceOptions options, Function<Device, Annotator> loader) {
    device = Device.open(options);
    try {
      annotator = loader.apply(device);
    } catch (RuntimeException | Error e) {
      device.close();
      throw e;
    }
  }

  /**
   * Loads the bundled English model on the fastest device that works.
   *
   * @throws InvalidInputException if the artifact {@code stemma-english} is not on the class path
   */
  public static Parser english() {
    return english(DeviceOptions.defaults());
  }

  /** As {@link #english()}, on a device of the caller's choice. */
  public static Parser english(DeviceOptions options) {
    return new Parser(
        options, device -> BundledModel.read(folder -> Annotator.load(device, folder)));
  }

  /**
   * Loads a model's folder on the fastest device that works.
   *
   * @throws InvalidInputException if the folder is missing, damaged or from a newer release
   */
  public static Parser load(Path folder) {
    return load(folder, DeviceOptions.defaults());
  }

  /** As {@link #load(Path)}, on a device of the caller's choice. */
  public static Parser load(Path folder, DeviceOptions options) {
    return new Parser(options, device -> Annotator.load(device, folder));
  }

  /** Returns what this model predicts. */
  public Set<Task> tasks() {
    return annotator.tasks();
  }

  /**
   * Splits raw text into sentences and words, and parses them. A blank line ends a paragraph. Each
   * token's MISC has its place in the text, which {@link Sentence#span} reads.
   *
   * @throws InvalidInputException if the model lacks {@link Task#SEGMENT}, or the text has an
   *     unpaired surrogate
   */
  public List<Sentence> parse(String text) {
    try (Stream<Sentence> parsed =
        parse(() -> SentenceReader.of(text, "The text", RAW_TEXT, annotator.segmenter()))) {
      return parsed.toList();
    }
  }

  /**
   * As {@link #parse(String)}, for a file of any size: UTF-8 text or CoNLL-U, plain, gzip or xz.
   * Close the stream, which throws {@link InvalidInputException} at the first bad line.
   */
  public Stream<Sentence> parse(Path file) {
    Reading reading = new Reading(InputFormat.AUTO, null, true);
    return parse(
        () ->
            SentenceReader.open(
                TextLines.open(file), file.toString(), reading, annotator.segmenter()));
  }

  /**
   * Parses words that are already split.
   *
   * @throws InvalidInputException if the sentence has over 2,000 words
   */
  public Sentence parse(Sentence sentence) {
    return parseAll(List.of(sentence)).getFirst();
  }

  /** As {@link #parse(Sentence)} for each sentence in order, but faster. */
  public List<Sentence> parseAll(List<Sentence> sentences) {
    for (int i = 0; i < sentences.size(); i++) {
      if (sentences.get(i).words().size() > Limits.SENTENCE_WORDS) {
        throw new InvalidInputException(
            "Sentence %d is over the limit of %d words. Split it into shorter sentences."
                .formatted(i + 1, Limits.SENTENCE_WORDS));
      }
    }
    return whileOpen(() -> List.copyOf(annotator.annotate(sentences, Decoding.DEFAULT)));
  }

  /**
   * As {@link #parseAll(List)}, but lazily and in bounded memory. Closing the result closes the
   * input.
   */
  public Stream<Sentence> parseAll(Stream<Sentence> sentences) {
    Iterator<Sentence> source = sentences.iterator();
    Queue<Sentence> parsed = new ArrayDeque<>();
    Supplier<Optional<Sentence>> next =
        () -> {
          if (parsed.isEmpty()) {
            parsed.addAll(parseAll(nextBatch(source)));
          }
          return Optional.ofNullable(parsed.poll());
        };
    return Pulled.stream(next).onClose(sentences::close);
  }

  /** Waits for parses under way, then frees the memory and ends the threads. */
  @Override
  public void close() {
    use.writeLock().lock();
    try {
      if (!closed) {
        closed = true;
        annotator.close();
        device.close();
      }
    } finally {
      use.writeLock().unlock();
    }
  }

  private Stream<Sentence> parse(Supplier<SentenceReader> input) {
    SentenceReader reader = input.get();
    Stream<Sentence> sentences =
        Pulled.stream(
            () -> whileOpen(() -> Optional.ofNullable(reader.next()).map(Entry::sentence)));
    return parseAll(sentences.onClose(reader::close));
  }

  private static List<Sentence> nextBatch(Iterator<Sentence> source) {
    List<Sentence> batch = new ArrayList<>();
    int words = 0;
    while (words < STREAMED_WORDS && source.hasNext()) {
      batch.add(source.next());
      words += batch.getLast().words().size();
    }
    return batch;
  }

  private <T> T whileOpen(Supplier<T> work) {
    use.readLock().lock();
    try {
      if (closed) {
        throw new IllegalStateException("This parser is closed");
      }
      return work.get();
    } finally {
      use.readLock().unlock();
    }
  }
}
