package dev.stemma.parser.internal.io;

import dev.stemma.parser.InputFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Tells CoNLL-U, tables and raw text apart. Damaged CoNLL-U counts, so that it is refused and not
 * parsed.
 */
final class Sniffer {
  private static final Pattern NAME =
      Pattern.compile("(?i)\\.(conll(up?|x)?|cupt)(\\.gz|\\.xz|\\.bz2)?$");
  private static final Pattern WORD_LINE = Pattern.compile("\\d+([-.]\\d+)?\t[^\t]*\t");

  /** An ID, five columns or more, and then a HEAD, a DEPREL and a DEPS. */
  private static final Pattern WITHOUT_TABS =
      Pattern.compile(
          "\\h*\\d+([-.]\\d+)?(~[^\\h,;]++){4,12}~(\\d+|_)~(_|\\p{L}[\\w:]*)~(_|[\\d.]+:\\p{L}[^\\h,;]*)~"
              .replace("~", "[\\h,;]++"));

  private static final Pattern OWN_COMMENT = Pattern.compile("# (sent_id|text) = ");

  private static final Pattern TABLE_NAME =
      Pattern.compile("(?i)\\.(csv|tsv|tab|jsonl?|ndjson)(\\.gz|\\.xz|\\.bz2)?$");

  /** What no sentence looks like: names of columns, none of which ends in a stop. */
  private static final Pattern COLUMN_NAMES =
      Pattern.compile("(?U)[\\w\\h\",;|.:#-]{1,2000}(?<![.:])");

  private Sniffer() {}

  static boolean hasLostItsTabs(String line) {
    return WITHOUT_TABS.matcher(line).lookingAt();
  }

  /** Goes by the name, or else by the first line that is not a comment. All lines stay unread. */
  static InputFormat format(LineReader lines) {
    if (NAME.matcher(lines.name()).find()) {
      return InputFormat.CONLLU;
    }
    List<Line> read = new ArrayList<>();
    int chars = 0;
    for (Line line = lines.nextNotBlank(); line != null; line = lines.next()) {
      read.add(line);
      chars += line.text().length();
      if (!(line.isBlank() || line.isComment())
          || !line.complete()
          || chars > Limits.SENTENCE_CHARS
          || read.size() > Limits.SENTENCE_LINES) {
        break;
      }
    }
    read.reversed().forEach(lines::unread);
    List<String> texts = read.stream().map(Line::text).toList();
    boolean isNamedTable = TABLE_NAME.matcher(lines.name()).find();
    if (texts.isEmpty()) {
      return isNamedTable ? InputFormat.TABLE : InputFormat.CONLLU;
    }
    if (isConllu(texts)) {
      return InputFormat.CONLLU;
    }
    return isNamedTable || startsTable(texts.getLast()) ? InputFormat.TABLE : InputFormat.TEXT;
  }

  /** An object of JSON, or a header with a column of text or of ids. */
  private static boolean startsTable(String line) {
    if (!COLUMN_NAMES.matcher(line).matches()) {
      return line.startsWith("{\"") && line.stripTrailing().endsWith("}");
    }
    CsvRows.Header header = CsvRows.Header.of(line);
    return header.filled() > 1 && (header.has(DocumentReader.TEXT) || header.has("id"));
  }

  private static boolean isConllu(List<String> texts) {
    return WORD_LINE.matcher(texts.getLast()).lookingAt()
        || hasLostItsTabs(texts.getLast())
        || texts.stream().anyMatch(Layout::isHeader)
        || (texts.getLast().startsWith("1")
            && texts.stream().anyMatch(text -> OWN_COMMENT.matcher(text).lookingAt()));
  }
}
