package dev.stemma.parser.internal.io;

import dev.stemma.parser.DocumentHeader;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.Rejected;
import dev.stemma.parser.TableRow;
import dev.stemma.tensor.InvalidInputException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads each row of a table as a document of raw text. */
public final class DocumentReader extends ItemReader {
  static final String TEXT = "text";

  /**
   * The columns that were asked for by name.
   *
   * @param idPrefix what stands before a row's number, where that is its id
   */
  public record Options(@Nullable String text, @Nullable String id, String idPrefix) {}

  private final Options options;
  private final String textColumn;
  private @Nullable TableRows opened;
  private @Nullable TextReader cell;

  /** Offsets run on through the texts, as if they were joined. */
  private long start;

  private long end;
  private boolean anyRefused;

  DocumentReader(LineReader lines, Options options) {
    super(lines, InputFormat.TABLE);
    this.options = options;
    this.textColumn = Objects.requireNonNullElse(options.text, TEXT);
  }

  @Override
  public @Nullable Item next() {
    if (cell != null && cell.next() instanceof Item.Text text) {
      return new Item.Text(text.text(), start + text.offset(), text.endsParagraph());
    }
    cell = null;
    TableRows rows = rows();
    try {
      for (TableRow row; (row = rows.next()) != null; ) {
        String text = row.get(textColumn);
        if (WhiteSpace.skip(text, 0) < text.length()) {
          cell = new TextReader(LineReader.of(text, lines.name()), InputFormat.TEXT);
          start = end;
          end += text.length();
          return new Item.Document(header(row), start);
        }
      }
    } catch (InvalidInputException e) {
      if (rows.taken.isEmpty() || e.getCause() != null) {
        throw e; // The file is damaged, and not just a row.
      }
      anyRefused = true;
      String kept =
          rows.taken.stream()
              .map(line -> "# row = " + line.text() + "\n")
              .collect(Collectors.joining("", "", "\n"));
      return new Item.Found(
          new Rejected(String.valueOf(e.getMessage()), kept, false),
          new Place(lines.name(), rows.first().number()));
    }
    if (end == 0 && !anyRefused) {
      throw new InvalidInputException(
          "%s: no row has any text in the column '%s'. Check the table, or name another by `withTextColumn`."
              .formatted(lines.name(), textColumn));
    }
    return null;
  }

  @Override
  public void forEachText(BiConsumer<DocumentHeader, String> action) {
    for (TableRow row; (row = rows().next()) != null; ) {
      action.accept(header(row), row.get(textColumn));
    }
  }

  private TableRows rows() {
    if (opened == null) {
      opened =
          TableRows.of(
              lines, options.id == null ? List.of(textColumn) : List.of(textColumn, options.id));
    }
    return opened;
  }

  private DocumentHeader header(TableRow row) {
    Optional<String> idColumn =
        options.id == null
            ? row.spelling("id").or(() -> row.spelling("doc_id"))
            : row.spelling(options.id);
    String id =
        idColumn
            .map(row::get)
            .map(own -> own.isBlank() ? options.idPrefix + "row-" + row.number() : own)
            .orElse(options.idPrefix + row.number());
    Map<String, String> others = new LinkedHashMap<>(row.cells());
    row.spelling(textColumn).ifPresent(others::remove);
    idColumn.ifPresent(others::remove);
    return new DocumentHeader(id, others);
  }
}
