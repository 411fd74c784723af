package dev.stemma.parser.internal.io;

import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** CSV and TSV. The header tells the separator, and may stand under a title. */
final class CsvRows extends TableRows {
  private static final int MOST_TITLE_LINES = 30;
  private static final Pattern LINE_FEED = Pattern.compile("\n");

  /** A line, read as a header. With one column, the separator is the tab, which text seldom has. */
  record Header(List<String> names, String separator, boolean isSpaced) {
    static Header of(String line) {
      return Stream.of("\t", ",", ";", "|")
          .map(separator -> of(line, separator))
          .max(Comparator.comparingInt(header -> header.names.size()))
          .orElseThrow();
    }

    /** In a row of data, a tab separates; or else a mark with no space after it, unlike prose's. */
    static Optional<Header> ofData(String line) {
      return line.contains("\t")
          ? Optional.of(of(line, "\t"))
          : Stream.of(",", ";", "|")
              .map(separator -> of(line, separator))
              .filter(row -> row.names.size() > 1 && !row.isSpaced)
              .max(Comparator.comparingInt(row -> row.names.size()));
    }

    private static Header of(String line, String separator) {
      List<String> names;
      try (var parser = format(separator, true).parse(new StringReader(line))) {
        names = parser.stream().flatMap(CSVRecord::stream).map(WhiteSpace::strip).toList();
      } catch (IOException | UncheckedIOException _) {
        names = separator.equals("\t") ? List.of(line.split("\t", -1)) : List.of();
      }
      return new Header(names, separator, line.contains(separator + " "));
    }

    boolean has(String column) {
      return names.stream().anyMatch(column::equalsIgnoreCase);
    }

    long filled() {
      return names.stream().filter(name -> !name.isEmpty()).count();
    }
  }

  private final Header header;
  private Iterator<CSVRecord> records = Collections.emptyIterator();

  CsvRows(LineReader lines, List<String> required) {
    super(lines);
    this.header = header(required);
    restart();
  }

  @Override
  void restart() {
    try {
      records = format(header.separator, header.isSpaced).parse(feed()).iterator();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  @Nullable Map<String, String> read() {
    List<String> names = header.names;
    List<String> cells = cells();
    if (cells == null) {
      return null;
    }
    if (names.size() > 1 && cells.size() == 1 && cells.getFirst().isBlank()) {
      return Map.of();
    }
    number++;
    Map<String, String> row = new LinkedHashMap<>();
    for (int i = 0; i < Math.max(names.size(), cells.size()); i++) {
      String name = i < names.size() ? names.get(i) : "";
      String cell = i < cells.size() ? cells.get(i) : "";
      if (i >= names.size() ? !cell.isBlank() : i >= cells.size() && !name.isEmpty()) {
        if (cells.stream().allMatch(String::isBlank)) {
          return Map.of();
        }
        throw refusal(
            "the header has %d columns, and this row %d. Put quotes round a cell that holds a separator or a line break. If this is no table, use `withFormat(TEXT)`."
                .formatted(names.size(), cells.size()));
      }
      if (!name.isEmpty() || !cell.isBlank()) {
        row.put(name.isEmpty() || row.containsKey(name) ? name + (i + 1) : name, cell);
      }
    }
    return row;
  }

  /**
   * Spreadsheets quote the cells of TSV, and scripts do not. A quote there is plain text if it
   * opens no well-formed cell, or one that would swallow whole rows.
   */
  private @Nullable List<String> cells() {
    boolean isTsv = header.separator.equals("\t");
    try {
      if (!records.hasNext()) {
        return null;
      }
      List<String> cells = records.next().toList();
      boolean swallows =
          taken.size() > 1
              && header.names.size() > 1
              && taken.stream().allMatch(line -> line.isBlank() || isWholeRow(line));
      if (!(isTsv && (swallows || (cells.size() != header.names.size() && isWholeRow(first()))))) {
        return withOwnLineEnds(cells);
      }
    } catch (UncheckedIOException e) {
      if (e.getMessage() != null && e.getMessage().startsWith("Cannot read")) {
        throw e;
      }
      if (!isTsv) {
        number++;
        rewind();
        throw refusal(
            "a quote opens a cell, but none closes it before a separator. Close it, and write a quote inside a cell twice.");
      }
    }
    rewind();
    return List.of(first().text().split("\t", -1));
  }

  private boolean isWholeRow(Line line) {
    return line.text().split("\t", -1).length == header.names.size();
  }

  /** Offsets count in the cell as other programs read it, with CRLF where the file has that. */
  private List<String> withOwnLineEnds(List<String> cells) {
    Iterator<String> ends =
        IntStream.range(1, taken.size())
            .mapToLong(
                i ->
                    taken.get(i).offset()
                        - taken.get(i - 1).offset()
                        - taken.get(i - 1).text().length())
            .mapToObj(length -> length > 1 ? "\r\n" : "\n")
            .iterator();
    return cells.stream()
        .map(cell -> LINE_FEED.matcher(cell).replaceAll(_ -> ends.next()))
        .toList();
  }

  /**
   * The first line with the columns that are asked for, if all above it is narrow enough to be a
   * title. Columns that are asked for by number mean that there is no header.
   */
  private Header header(List<String> required) {
    List<Line> read = new ArrayList<>();
    Header widest = null;
    long widestLine = 0;
    for (Line line; read.size() < MOST_TITLE_LINES && (line = lines.nextNotBlank()) != null; ) {
      if (line.fault() != null) {
        throw new InvalidInputException(lines.message(line.number(), line.fault()));
      }
      read.add(line);
      Header found = Header.of(line.text());
      boolean isUnderTitles = widest == null || 2 * widest.filled() <= found.filled();
      if (isUnderTitles && required.stream().allMatch(found::has)) {
        return unambiguous(found, required, line);
      }
      if (widest == null && required.stream().allMatch(name -> name.matches("[1-9]\\d{0,3}"))) {
        lines.unread(line);
        found = Header.ofData(line.text()).orElse(found);
        List<String> numbers =
            IntStream.rangeClosed(1, found.names.size()).mapToObj(Integer::toString).toList();
        widest = new Header(numbers, found.separator, false);
        widestLine = line.number();
        if (numbers.containsAll(required)) {
          return widest;
        }
        break;
      }
      if (isUnderTitles && !line.isComment() && !line.text().startsWith("sep=")) {
        widest = found;
        widestLine = line.number();
      }
    }
    Header shown = Objects.requireNonNullElseGet(widest, () -> Header.of(read.getFirst().text()));
    String missing =
        required.stream().filter(name -> !shown.has(name)).findFirst().orElse(required.getFirst());
    throw new InvalidInputException(
        lines.message(Math.max(1, widestLine), noColumn(missing, shown.names)));
  }

  private Header unambiguous(Header found, List<String> required, Line line) {
    for (String name : required) {
      if (Collections.frequency(found.names, name) != 1
          && found.names.stream().filter(name::equalsIgnoreCase).count() > 1) {
        throw new InvalidInputException(
            lines.message(line.number(), "two columns are named '" + name + "'. Rename one."));
      }
    }
    return found;
  }

  private static CSVFormat format(String separator, boolean isSpaced) {
    return CSVFormat.RFC4180
        .builder()
        .setDelimiter(separator)
        .setIgnoreSurroundingSpaces(isSpaced && !separator.equals("\t"))
        .get();
  }
}
