package dev.stemma.train.internal.data;

import dev.stemma.parser.Input;
import dev.stemma.parser.TableReader;
import dev.stemma.parser.TableRow;
import dev.stemma.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads labelled texts and tagged words. An example is one item, or a sentence's. */
public final class LabeledFiles {
  private static final Pattern SPACE = Pattern.compile("(?U)\\s+");
  private static final Pattern COMMENT = Pattern.compile("#[^\t]* = .*|```.*|-DOCSTART-.*");
  private static final int CONLLU_COLUMNS = 10;
  private static final int LONGEST_LONE_SENTENCE = 200;

  /** A text or a word, with its label. */
  public record Item(String text, String label, String place) {
    public Item {
      label = SPACE.matcher(label).replaceAll(" ").strip();
      if (label.isEmpty()) {
        throw new InvalidInputException(place + ": the label is missing. Add it, or drop the row.");
      }
    }
  }

  private record Line(List<String> cells, boolean hasTabs, String place) {
    boolean isLike(Line other) {
      return cells.size() == other.cells.size() && hasTabs == other.hasTabs;
    }
  }

  private LabeledFiles() {}

  /** A first row whose label no other has is taken for a header with other names. */
  public static List<List<Item>> texts(Input input) {
    if (has(input, "text", "label") || !has(input, "1", "2")) {
      return texts(input, "text", "label");
    }
    List<List<Item>> rows = texts(input, "1", "2");
    List<String> labels =
        rows.stream().map(row -> row.getFirst().label().toLowerCase(Locale.ROOT)).toList();
    if (Set.copyOf(labels).size() < labels.size() && labels.lastIndexOf(labels.getFirst()) == 0) {
      throw new InvalidInputException(
          rows.getFirst().getFirst().place()
              + ": this may be a header, since no other row has its label. Call two columns text and label, or name them with `textColumn` and `labelColumn`.");
    }
    return rows;
  }

  public static List<List<Item>> texts(Input input, String text, String label) {
    List<List<Item>> examples = new ArrayList<>();
    try (TableReader table = input.table(text, label)) {
      table.forEach(
          row -> examples.add(List.of(new Item(row.get(text), row.get(label), row.place()))));
    }
    if (distinct(examples, Item::label) > distinct(examples, Item::text)) {
      throw new InvalidInputException(
          "%s: it has more labels, in column '%s', than texts, in '%s'. Name the right ones with `textColumn` and `labelColumn`."
              .formatted(input.name(), label, text));
    }
    return examples;
  }

  public static List<List<Item>> words(Input input) {
    return has(input, "word", "tag") ? words(input, "sentence", "word", "tag") : columns(input);
  }

  public static List<List<Item>> words(Input input, String sentence, String word, String tag) {
    List<List<Item>> sentences = new ArrayList<>();
    String current = "";
    try (TableReader table = input.table(sentence, word, tag)) {
      for (TableRow row : table) {
        String id = row.get(sentence).strip();
        if (sentences.isEmpty() || !(id.isEmpty() || id.equals(current))) {
          sentences.add(new ArrayList<>());
          current = id;
        }
        sentences.getLast().add(new Item(row.get(word).strip(), row.get(tag), row.place()));
      }
    }
    return sentences;
  }

  private static long distinct(List<List<Item>> examples, Function<Item, String> part) {
    return examples.stream().flatMap(List::stream).map(part).distinct().count();
  }

  private static boolean has(Input input, String column, String other) {
    try (TableReader _ = input.table(column, other)) {
      return true;
    } catch (InvalidInputException _) {
      return false; // Any other fault is met again.
    }
  }

  /** The word is first and the tag last or, if the words are numbered, second and third. */
  private static List<List<Item>> columns(Input input) {
    List<List<Line>> sentences = blocks(input);
    if (sentences.isEmpty()) {
      return List.of();
    }
    Line first = sentences.getFirst().getFirst();
    int width = first.cells().size();
    if (width < 2
        || width == CONLLU_COLUMNS
        || (sentences.size() == 1 && sentences.getFirst().size() > LONGEST_LONE_SENTENCE)) {
      throw new InvalidInputException(
          first.place()
              + ": this is neither a table of sentence, word and tag, nor a word and its tag on each line with a blank line after each sentence. Name a table's columns with `sentenceColumn`, `textColumn` and `labelColumn`.");
    }
    for (List<Line> lines : sentences) {
      for (Line line : lines) {
        if (line.cells().size() != width) {
          throw new InvalidInputException(
              "%s: this line has %d columns, and the first has %d. Mend it."
                  .formatted(line.place(), line.cells().size(), width));
        }
      }
    }
    boolean numbered =
        width > 2
            && sentences.stream()
                .flatMap(List::stream)
                .allMatch(l -> l.cells().getFirst().matches("\\d+"));
    return sentences.stream()
        .map(
            lines ->
                lines.stream()
                    .map(
                        l ->
                            new Item(
                                l.cells().get(numbered ? 1 : 0),
                                l.cells().get(numbered ? 2 : width - 1),
                                l.place()))
                    .toList())
        .toList();
  }

  /** A line that starts with # is a word only if it has the cells of one. */
  private static List<List<Line>> blocks(Input input) {
    List<List<Line>> blocks = new ArrayList<>(List.of(new ArrayList<>()));
    input.forEachLine(
        (text, number) -> {
          String line = text.strip();
          if (line.isEmpty()) {
            blocks.add(new ArrayList<>());
          } else if (!COMMENT.matcher(line).matches()) {
            List<String> cells = List.of(line.split(line.contains("\t") ? " *\t *" : " +", -1));
            blocks.getLast().add(new Line(cells, line.contains("\t"), input.name() + ":" + number));
          }
        },
        () -> {});
    Optional<Line> word =
        blocks.stream().flatMap(List::stream).filter(line -> !startsWithHash(line)).findFirst();
    blocks.forEach(
        lines -> lines.removeIf(l -> startsWithHash(l) && word.filter(l::isLike).isEmpty()));
    blocks.removeIf(List::isEmpty);
    return blocks;
  }

  private static boolean startsWithHash(Line line) {
    return line.cells().getFirst().startsWith("#");
  }
}
