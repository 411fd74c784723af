package dev.stemma.train;

import dev.stemma.parser.Input;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.internal.data.LabeledFiles;
import dev.stemma.train.internal.data.LabeledFiles.Item;
import dev.stemma.transformer.task.LabeledText;
import dev.stemma.transformer.task.TaggedWords;
import java.text.Normalizer;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The examples of a file, for a classifier or a tagger. Labels that differ only in letter case,
 * width, spaces or a final stop are one label, in its commonest spelling. A fault throws {@link
 * InvalidInputException} with its line.
 *
 * {@snippet :
 * LabeledData<LabeledText> train = LabeledData.texts(Input.of(Path.of("train.csv")));
 * List<LabeledText> test = train.readAlike(Input.of(Path.of("test.csv")));
 * }
 *
 * @param <T> an example
 */
public final class LabeledData<T> {
  private static final Pattern CHUNK_TAG = Pattern.compile("o|[bieslu]-.+");

  private final Function<Input, List<List<Item>>> reader;
  private final UnaryOperator<String> folding;
  private final BiFunction<List<String>, List<String>, T> example;
  private final Map<String, String> spellings = new LinkedHashMap<>();
  private final List<T> examples;

  private LabeledData(
      Input input,
      Function<Input, List<List<Item>>> reader,
      UnaryOperator<String> folding,
      BiFunction<List<String>, List<String>, T> example) {
    this.reader = reader;
    this.folding = folding;
    this.example = example;
    List<List<Item>> items = reader.apply(input);
    items.stream()
        .flatMap(List::stream)
        .collect(Collectors.groupingBy(Item::label, LinkedHashMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .forEachOrdered(
            counted -> spellings.putIfAbsent(folding.apply(counted.getKey()), counted.getKey()));
    examples = examples(input, items);
    if (spellings.size() < 2) {
      throw new InvalidInputException(
          "%s: every example has the label '%s'. Give at least two labels."
              .formatted(input.name(), labels().getFirst()));
    }
  }

  /**
   * Reads a file of CSV, TSV or JSONL with the columns {@code text} and {@code label}, or one with
   * no header whose first two columns are those.
   */
  public static LabeledData<LabeledText> texts(Input table) {
    return texts(table, LabeledFiles::texts);
  }

  /** Reads these columns of a table, as {@link Input#table} finds them. */
  public static LabeledData<LabeledText> texts(Input table, String text, String label) {
    return texts(table, input -> LabeledFiles.texts(input, text, label));
  }

  /**
   * Reads a file with a word on each line: a table with the columns {@code sentence}, {@code word}
   * and {@code tag}, or else sentences between blank lines, as CoNLL-2003 and Universal NER have.
   */
  public static LabeledData<TaggedWords> words(Input file) {
    return words(file, LabeledFiles::words);
  }

  /** Reads these columns of a table. A sentence goes on while its cell is the same, or empty. */
  public static LabeledData<TaggedWords> words(
      Input table, String sentence, String word, String tag) {
    return words(table, input -> LabeledFiles.words(input, sentence, word, tag));
  }

  /** In the file's order. */
  public List<T> examples() {
    return examples;
  }

  /** Each label once, sorted. */
  public List<String> labels() {
    return spellings.values().stream().sorted().toList();
  }

  /** Reads another file in the same way, such as a test set. It may have only these labels. */
  public List<T> readAlike(Input other) {
    return examples(other, reader.apply(other));
  }

  private static LabeledData<LabeledText> texts(
      Input table, Function<Input, List<List<Item>>> reader) {
    return new LabeledData<>(
        table,
        reader,
        LabeledData::fold,
        (text, label) -> new LabeledText(text.getFirst(), label.getFirst()));
  }

  /** Other tags than an entity's keep their case, which tells tags apart in some sets. */
  private static LabeledData<TaggedWords> words(
      Input file, Function<Input, List<List<Item>>> reader) {
    return new LabeledData<>(
        file,
        reader,
        tag -> CHUNK_TAG.matcher(fold(tag)).matches() ? fold(tag) : tag,
        TaggedWords::new);
  }

  private static String fold(String label) {
    return Normalizer.normalize(label, Normalizer.Form.NFKC)
        .toLowerCase(Locale.ROOT)
        .replaceFirst("(?<=\\p{L})\\.$", "");
  }

  private List<T> examples(Input input, List<List<Item>> all) {
    if (all.isEmpty()) {
      throw new InvalidInputException(input.name() + ": it has no examples. Is it the right file?");
    }
    return all.stream()
        .map(
            items ->
                example.apply(
                    items.stream().map(Item::text).toList(),
                    items.stream().map(this::label).toList()))
        .toList();
  }

  private String label(Item item) {
    String label = spellings.get(folding.apply(item.label()));
    if (label == null) {
      throw new InvalidInputException(
          "%s: no training example has the label '%s'. Mend it, or add such examples."
              .formatted(item.place(), item.label()));
    }
    return label;
  }
}
