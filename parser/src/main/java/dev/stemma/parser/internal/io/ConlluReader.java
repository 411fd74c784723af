package dev.stemma.parser.internal.io;

import dev.stemma.parser.InputFormat;
import dev.stemma.parser.Rejected;
import dev.stemma.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads CoNLL-U, CoNLL-U Plus and CoNLL-X: a sentence is the lines up to a blank one. */
final class ConlluReader extends ItemReader {

  /** The message of the refused sentence that has more parts to come. */
  private @Nullable String refusing;

  private long refusedLine;
  private Layout layout = Layout.STANDARD;

  /** A {@code # global.columns} that no sentence has taken yet. */
  private @Nullable String header;

  ConlluReader(LineReader lines) {
    super(lines, InputFormat.CONLLU);
  }

  @Override
  public @Nullable Item next() {
    if (refusing != null) {
      return refusedPart(refusing, new StringBuilder(), true);
    }
    Line line = lines.nextNotBlank();
    while (line != null && takeHeader(line)) {
      line = lines.nextNotBlank();
    }
    if (line == null) {
      return null;
    }
    List<Line> read = new ArrayList<>();
    SentenceBuilder sentence = new SentenceBuilder(line.number());
    try {
      // A byte order mark ends the sentence too: the file joined before it lacked a blank line.
      while (line != null && !line.isBlank() && !(line.marked() && sentence.hasWords())) {
        read.add(line);
        if (sentence.hasWords() || !takeHeader(line)) {
          sentence.add(line, layout);
        }
        line = lines.next();
      }
      if (line != null) {
        lines.unread(line);
      }
      Item found = sentence.build(lines.name(), header);
      header = null;
      return found;
    } catch (MalformedLineException e) {
      refusedLine = e.line();
      String message = lines.message(e.line(), e.problem());
      StringBuilder text = new StringBuilder();
      read.forEach(earlier -> append(earlier, text));
      return refusedPart(message, text, false);
    }
  }

  private boolean takeHeader(Line line) {
    if (line.fault() != null || !Layout.isHeader(line.text())) {
      return false;
    }
    String problem =
        "global.columns must name FORM, and no column twice or with '=' or '|'. Mend the line.";
    layout =
        Layout.of(line.text())
            .orElseThrow(() -> new InvalidInputException(lines.message(line.number(), problem)));
    header = layout.header();
    return true;
  }

  /** Adds the sentence's next lines to {@code text}, until it ends or the part is full. */
  private Item refusedPart(String message, StringBuilder text, boolean continuation) {
    refusing = message;
    while (refusing != null && text.length() < Limits.REFUSED_PART_CHARS) {
      Line line = lines.next();
      if (line == null || line.isBlank()) {
        text.append('\n');
        refusing = null;
      } else {
        append(line, text);
      }
    }
    return new Item.Found(
        new Rejected(message, text.toString(), continuation), new Place(lines.name(), refusedLine));
  }

  private static void append(Line line, StringBuilder text) {
    text.append(line.text()).append(line.complete() ? "\n" : "");
  }
}
