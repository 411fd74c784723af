package dev.stemma.parser.internal.io;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Tells CoNLL-U from raw text. Damaged CoNLL-U counts, so that it is refused and not parsed. */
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

  private Sniffer() {}

  static boolean hasLostItsTabs(String line) {
    return WITHOUT_TABS.matcher(line).lookingAt();
  }

  /** Goes by the name, or else by the first line that is not a comment. All lines stay unread. */
  static boolean isConllu(LineReader lines) {
    if (NAME.matcher(lines.name()).find()) {
      return true;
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
    return texts.isEmpty()
        || WORD_LINE.matcher(texts.getLast()).lookingAt()
        || hasLostItsTabs(texts.getLast())
        || texts.stream().anyMatch(Layout::isHeader)
        || (texts.getLast().startsWith("1")
            && texts.stream().anyMatch(text -> OWN_COMMENT.matcher(text).lookingAt()));
  }
}
