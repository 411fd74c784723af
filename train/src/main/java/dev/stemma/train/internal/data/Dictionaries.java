package dev.stemma.train.internal.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stemma.parser.Input;
import dev.stemma.parser.internal.io.LineReader;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.parser.internal.tags.Tags;
import dev.stemma.tensor.InvalidInputException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a user's lists of words. A line is a form, its lemma and its UPOS, or the first of these.
 */
public final class Dictionaries {
  private static final Set<String> UPOS =
      Set.of(
          "_ ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
              .split(" ", -1));

  /** A comment, or the fence that Markdown puts round a list. */
  private static final Pattern NO_ENTRY = Pattern.compile("\\s*(#|```|~~~)");

  /** The names of the columns. One alone could be a word, unless it has a capital. */
  private static final Pattern TITLES =
      Pattern.compile(
          "\\s*(?:(?i:(?:word ?)?forms?|words?|tokens?)\\s+(?i:lemmas?|lemmata)(?:\\s+\\S+)?|FORMS?|Forms?|WORDS?|Words?|LEMMAS?|Lemmas?)\\s*");

  private Dictionaries() {}

  public static List<Lexicon.Entry> read(List<Path> files, @Nullable Charset encoding) {
    List<Lexicon.Entry> entries = new ArrayList<>();
    for (Path file : files) {
      int before = entries.size();
      Map<Character, Number> separators = new HashMap<>();
      Input input = Input.of(file).withEncoding(Objects.requireNonNullElse(encoding, UTF_8));
      try (LineReader lines = LineReader.of(input.content(), input.name(), 1)) {
        lines.forEach(
            (line, number) -> {
              if (!line.isBlank()
                  && !NO_ENTRY.matcher(line).lookingAt()
                  && !(entries.size() == before && TITLES.matcher(line).matches())) {
                entries.add(entry(line, file + ":" + number));
                // Spaces part the fields only in a file that has no tabs.
                if (line.strip().contains("\t")) {
                  separators.putIfAbsent('\t', number);
                } else if (line.strip().contains(" ")) {
                  separators.putIfAbsent(' ', number);
                }
              }
            });
      }
      if (separators.size() == 2) {
        throw new InvalidInputException(
            file
                + ":"
                + separators.get(' ')
                + ": other lines have tabs, and this one spaces. If it is a title, start it with #.");
      }
    }
    return entries;
  }

  private static Lexicon.Entry entry(String line, String place) {
    String text = Normalizer.normalize(line.strip(), Normalizer.Form.NFC);
    List<String> fields =
        Stream.of(text.split(text.contains("\t") ? "\t" : " +", -1)).map(String::strip).toList();
    String upos = fields.size() > 2 ? fields.get(2).toUpperCase(Locale.ROOT) : Tags.ABSENT;
    boolean otherSeparator = fields.size() == 1 && text.matches(".*\\p{L}\"?[,;]\"?\\p{L}.*");
    if (fields.size() > 3 || fields.contains("") || !UPOS.contains(upos) || otherSeparator) {
      throw new InvalidInputException(
          place
              + ": expected a form, and then perhaps its lemma and a UPOS such as VERB."
              + " Separate them with one tab each.");
    }
    if (fields.size() == 2 && UPOS.contains(fields.getLast())) {
      throw new InvalidInputException(
          place
              + ": %s stands where the lemma should.".formatted(fields.getLast())
              + " Give the form, its lemma and then the UPOS.");
    }
    return new Lexicon.Entry(fields.getFirst(), fields.get(fields.size() > 1 ? 1 : 0), upos);
  }
}
