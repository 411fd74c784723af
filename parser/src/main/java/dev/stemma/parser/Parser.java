package dev.stemma.parser;

import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.Annotators;
import dev.stemma.parser.internal.ParsingPipeline;
import dev.stemma.parser.internal.Splitting;
import dev.stemma.parser.internal.io.Item;
import dev.stemma.parser.internal.io.ItemReader;
import dev.stemma.parser.internal.io.Limits;
import dev.stemma.parser.internal.language.LanguageChoice;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.InvalidInputException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A trained dependency parser. Threads may share one, and an interrupted call ends with a {@link
 * java.util.concurrent.CancellationException}.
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
  /** The most words that a sentence may have. */
  public static final int MAX_WORDS = Limits.SENTENCE_WORDS;

  private final Annotators annotators;
  private final LanguageChoice languages;
  private final OpenModels models;
  private final ParseOptions options;

  private Parser(
      Annotators annotators, LanguageChoice languages, OpenModels models, ParseOptions options) {
    this.annotators = annotators;
    this.languages = languages;
    this.models = models;
    this.options = options;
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
    return onOwnDevice(SavedModel.english(), options);
  }

  /**
   * Loads the bundled model of 28 {@link #languages}.
   *
   * @throws InvalidInputException if the artifact {@code stemma-multilingual} is not on the class
   *     path
   */
  public static Parser multilingual() {
    return multilingual(DeviceOptions.defaults());
  }

  /** As {@link #multilingual()}, on a device of the caller's choice. */
  public static Parser multilingual(DeviceOptions options) {
    return onOwnDevice(SavedModel.multilingual(), options);
  }

  /**
   * Gives each paragraph of English to the English model, and any other to the multilingual one,
   * which is loaded only then. The commands do so by default.
   *
   * @throws InvalidInputException unless both models' artifacts are on the class path
   */
  public static Parser automatic() {
    return automatic(DeviceOptions.defaults());
  }

  /** As {@link #automatic()}, on a device of the caller's choice. */
  public static Parser automatic(DeviceOptions options) {
    return onOwnDevice(SavedModel.automatic(), options);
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
    return onOwnDevice(SavedModel.at(folder), options);
  }

  /**
   * As {@link #load(Path)}, for a folder or {@linkplain SavedModel#named a name on the hub} such as
   * {@code owner/parser}.
   */
  public static Parser load(String nameOrFolder) {
    return load(nameOrFolder, DeviceOptions.defaults());
  }

  /** As {@link #load(String)}, on a device of the caller's choice. */
  public static Parser load(String nameOrFolder, DeviceOptions options) {
    return onOwnDevice(SavedModel.named(nameOrFolder), options);
  }

  /**
   * Loads any model, such as {@code SavedModel.english().fast()}, on the fastest device that works.
   */
  public static Parser load(SavedModel model) {
    return onOwnDevice(model, DeviceOptions.defaults());
  }

  /** Loads a model on a device that other parsers may share, and that the caller closes last. */
  public static Parser load(SavedModel model, Device device) {
    return of(model.load(device), () -> {});
  }

  /**
   * As {@link #load(SavedModel, Device)}, for two models that were trained apart. The second one's
   * graph joins the first one's tree. It also gives the tags and the segmenter if the first has
   * none.
   */
  public static Parser load(SavedModel trees, SavedModel graphs, Device device) {
    Annotator first = trees.load(device, Task.TREE);
    try {
      return of(new Annotators(first.withGraphsOf(graphs.load(device, Task.GRAPH))), () -> {});
    } catch (RuntimeException | Error e) {
      first.close();
      throw e;
    }
  }

  /** Returns this parser with other options. The two share their models, and close together. */
  public Parser with(ParseOptions options) {
    return new Parser(annotators, languages, models, options);
  }

  /**
   * Returns this parser for text that is all in one language. The two close together.
   *
   * @param language a code such as {@code de}, or a name in English
   * @throws InvalidInputException if that is not among its {@link #languages}
   */
  public Parser inLanguage(String language) {
    return new Parser(annotators, LanguageChoice.named(language, languages()), models, options);
  }

  /**
   * Returns the two-letter code of a language that is named as {@link #inLanguage} takes it: {@code
   * de} for {@code German}, {@code deu} or {@code de-AT}.
   */
  public static Optional<String> languageCode(String name) {
    return LanguageChoice.code(name);
  }

  /**
   * Returns the codes of the languages that it tells apart, if any. A sentence in one of them other
   * than English gets the comment {@code lang}, which is {@code und} for one in none of them.
   */
  public List<String> languages() {
    return annotators.languages();
  }

  /** Returns what this model predicts. */
  public Set<Task> tasks() {
    return annotators.first().tasks();
  }

  /**
   * Splits raw text into sentences and words, and parses them. A blank line ends a paragraph. Each
   * token's MISC has its place in the text, which {@link Sentence#span} reads.
   *
   * @throws InvalidInputException if the model lacks {@link Task#SEGMENT}, or the text has an
   *     unpaired surrogate
   */
  public List<Sentence> parse(String text) {
    return parse(Input.ofText(text, "The text").withFormat(InputFormat.TEXT)).toList();
  }

  /** As {@link #parse(Input)}, for UTF-8 text or CoNLL-U. */
  public Stream<Sentence> parse(Path file) {
    return parse(Input.of(file));
  }

  /**
   * Parses an input of any size, lazily. Close the stream, which throws {@link
   * InvalidInputException} at the first bad line.
   */
  public Stream<Sentence> parse(Input input) {
    return parseEntries(split(input)).map(Entry::sentence);
  }

  /**
   * Parses inputs one after another into a writer, which the caller then finishes. Each of several
   * starts a document, and their sentences are numbered through. Whenever a pipe has nothing more
   * for now, all that it has sent is answered and flushed.
   */
  public void parse(List<Input> inputs, SentenceWriter writer) {
    models.run(
        () -> {
          try (var pipeline =
              new ParsingPipeline(annotators, languages, options.decoding, writer)) {
            feed(inputs, pipeline, writer);
          }
          return inputs;
        });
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
      requireFitting(sentences.get(i), i + 1);
    }
    return List.copyOf(
        models.run(
            () -> ParsingPipeline.parseAll(annotators, languages, options.decoding, sentences)));
  }

  /**
   * As {@link #parseAll(List)}, but lazily and in bounded memory. Closing the result closes the
   * input.
   */
  public Stream<Sentence> parseAll(Stream<Sentence> sentences) {
    return parseEntries(sentences).map(Entry::sentence);
  }

  /** As {@link #parseAll(Stream)}, with each {@link Rejected} handed on in its place. */
  public Stream<Entry> parseEntries(Stream<? extends Entry> entries) {
    Iterator<? extends Entry> source = entries.iterator();
    Queue<Entry> parsed = new ArrayDeque<>();
    ParsingPipeline pipeline =
        new ParsingPipeline(annotators, languages, options.decoding, parsed::add);
    AtomicLong count = new AtomicLong();
    BooleanSupplier step =
        () -> {
          if (!source.hasNext()) {
            return models.run(
                () -> {
                  pipeline.drain();
                  return false;
                });
          }
          Entry entry = requireFitting(source.next(), count.incrementAndGet());
          return models.run(
              () -> {
                pipeline.add(entry);
                return true;
              });
        };
    return QueueSpliterator.stream(parsed, step).onClose(pipeline::close).onClose(entries::close);
  }

  /** As {@link Input#entries}, for raw text too, which it splits into sentences and words. */
  public Stream<Entry> split(Input input) {
    return input.entries(annotators.segmenters(languages), options.offsets, models);
  }

  /** Waits for parses under way, then frees the memory and ends the threads. */
  @Override
  public void close() {
    models.close();
  }

  private void feed(List<Input> inputs, ParsingPipeline pipeline, SentenceWriter writer) {
    Splitting splitting =
        new Splitting(
            annotators.segmenters(languages),
            options.offsets,
            entry -> pipeline.add(options.keepsRejected ? entry : entry.sentence()));
    Runnable answer =
        () -> {
          splitting.flush();
          pipeline.drain();
          writer.flush();
        };
    try (splitting) {
      for (Input input : Input.inTurn(inputs)) {
        try (ItemReader reader = input.begin(splitting, answer)) {
          while (splitting.take(next(reader, splitting))) {
            // Each entry goes down the pipeline.
          }
        }
      }
    } catch (InvalidInputException fault) {
      pipeline.drain();
      throw fault;
    }
    pipeline.drain();
  }

  /** The paragraphs before a fault are still answered. */
  private static @Nullable Item next(ItemReader reader, Splitting splitting) {
    try {
      return reader.next();
    } catch (InvalidInputException fault) {
      splitting.flush();
      throw fault;
    }
  }

  private static Parser onOwnDevice(SavedModel model, DeviceOptions options) {
    Device device = Device.open(options);
    try {
      return of(model.load(device), device::close);
    } catch (RuntimeException | Error e) {
      device.close();
      throw e;
    }
  }

  private static Parser of(Annotators annotators, Runnable afterClosing) {
    OpenModels models =
        new OpenModels(
            () -> {
              annotators.close();
              afterClosing.run();
            });
    return new Parser(annotators, annotators.identifying(), models, ParseOptions.defaults());
  }

  private static Entry requireFitting(Entry entry, long position) {
    if (entry instanceof Sentence sentence && sentence.words().size() > MAX_WORDS) {
      throw new InvalidInputException(
          "Sentence %d is over the limit of %d words. Split it into shorter sentences."
              .formatted(position, MAX_WORDS));
    }
    return entry;
  }
}
