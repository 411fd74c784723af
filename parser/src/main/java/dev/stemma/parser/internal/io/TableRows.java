package dev.stemma.parser.internal.io;

import dev.stemma.parser.TableRow;
import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.io.Reader;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table through a library's parser, which is fed a line at a time. So a row's lines are
 * known, a pipe is not read ahead, and reading can go on after a bad row.
 */
public abstract class TableRows implements AutoCloseable {
  static final Pattern JSON_START = Pattern.compile("\\s*(\\[\\s*)?(\\{\\s*\"|\\{$)|\\s*\\[\\s*$");

  final LineReader lines;

  /** The lines of the row that is being read. */
  final List<Line> taken = new ArrayList<>();

  /** The line that was read last. */
  @Nullable Line last;

  long number;
  private long takenChars;

  TableRows(LineReader lines) {
    this.lines = lines;
  }

  /** Takes over the lines of a table that must have these columns. */
  public static TableRows of(LineReader lines, List<String> required) {
    try {
      Line first = lines.nextNotBlank();
      while (first != null && (isFence(first) || first.text().startsWith("//"))) {
        first = lines.nextNotBlank();
      }
      if (first == null) {
        throw new InvalidInputException(lines.message(1, "the table is empty. Export it again."));
      }
      lines.unread(first);
      return JSON_START.matcher(first.text()).lookingAt()
          ? new JsonRows(lines, required)
          : new CsvRows(lines, required);
    } catch (RuntimeException e) {
      lines.close();
      throw e;
    }
  }

  /** Returns null at the end. After a bad row, it goes on at that row's second line. */
  public @Nullable TableRow next() {
    while (true) {
      forget();
      Map<String, String> cells = read();
      if (cells == null) {
        return null;
      }
      if (!cells.values().stream().allMatch(String::isBlank)) {
        return new TableRow(number, place(), cells);
      }
    }
  }

  @Override
  public void close() {
    lines.close();
  }

  /** Reads and counts the next row. */
  abstract @Nullable Map<String, String> read();

  /** Makes a new parser, which has read nothing ahead. */
  abstract void restart();

  /** Starts a row. */
  void forget() {
    taken.clear();
    takenChars = 0;
  }

  /** The first line of the row. */
  Line first() {
    return taken.getFirst();
  }

  String place() {
    return lines.name() + ":" + first().number();
  }

  /** Gives back all of the row but its first line. */
  void rewind() {
    while (taken.size() > 1) {
      lines.unread(taken.removeLast());
    }
    restart();
  }

  InvalidInputException refusal(String problem) {
    return new InvalidInputException(place() + ": " + problem);
  }

  /** The remedy names the setting that a caller would have for the column. */
  static String noColumn(String column, Collection<String> columns) {
    String listed = columns.stream().limit(40).map(Row::quote).collect(Collectors.joining(", "));
    return "there is no column '%s'. The columns are: %s. %s"
        .formatted(
            column,
            listed,
            column.equals(DocumentReader.TEXT)
                ? "Name the one with the text by `withTextColumn`, or give its number if there is no header."
                : "Name one of them.");
  }

  /** Markdown's, round a table that was copied from a page. */
  static boolean isFence(Line line) {
    return line.text().startsWith("```") && line.text().strip().matches("```\\w*");
  }

  /** The lines, each ending in LF. */
  Reader feed() {
    return new Reader() {
      private CharBuffer rest = CharBuffer.allocate(0);

      @Override
      public int read(char[] buffer, int offset, int length) throws IOException {
        if (!rest.hasRemaining()) {
          Line line = take();
          if (line == null) {
            return -1;
          }
          rest = CharBuffer.wrap(line.text() + "\n");
        }
        int count = Math.min(length, rest.remaining());
        rest.get(buffer, offset, count);
        return count;
      }

      @Override
      public void close() {}
    };
  }

  private @Nullable Line take() throws IOException {
    Line line = lines.next();
    if (line == null) {
      return null;
    }
    if (taken.size() == 1 && taken.getFirst().isBlank()) {
      taken.clear(); // A blank line before a row is no part of it.
    }
    if (taken.isEmpty() && isFence(line)) {
      line = new Line(line.number(), line.offset(), "", null, false, true);
    }
    taken.add(line);
    last = line;
    takenChars += line.text().length() + 1;
    if (line.fault() != null) {
      for (Line part = line; part != null && !part.complete(); ) {
        part = lines.next();
      }
      number++;
      restart();
      throw new InvalidInputException(lines.message(line.number(), line.fault()));
    }
    if (takenChars > Limits.SENTENCE_CHARS || taken.size() > Limits.ROW_LINES) {
      throw new IOException("the row is over the limit of 1,000,000 lines or 64 Mi characters");
    }
    return line;
  }
}
