package dev.stemma.parser.internal.io;

import dev.stemma.parser.DocumentHeader;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.Rejected;
import dev.stemma.tensor.InvalidInputException;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the lines of one format. A bad sentence is a {@link Rejected}, and reading goes on after
 * it; input that cannot be read at all throws {@link InvalidInputException}.
 */
public abstract class ItemReader implements AutoCloseable {
  final LineReader lines;
  private final InputFormat format;

  ItemReader(LineReader lines, InputFormat format) {
    this.lines = lines;
    this.format = format;
  }

  /** Takes over the lines. */
  public static ItemReader of(LineReader lines, InputFormat format, DocumentReader.Options table) {
    try {
      return switch (format) {
        case AUTO ->
            of(
                lines,
                table.text() == null && table.id() == null
                    ? Sniffer.format(lines)
                    : InputFormat.TABLE,
                table);
        case TABLE -> new DocumentReader(lines, table);
        case CONLLU -> new ConlluReader(lines);
        case TOKENS -> new TokensReader(lines);
        case TEXT, LINES -> new TextReader(lines, format);
      };
    } catch (RuntimeException e) {
      lines.close();
      throw e;
    }
  }

  /** Never {@code AUTO}. */
  public InputFormat format() {
    return format;
  }

  /** Returns null at the end of the input. */
  public abstract @Nullable Item next();

  /** In place of {@link #next}: each line that is not blank, whole. */
  public void forEachText(BiConsumer<DocumentHeader, String> action) {
    lines.forEach(
        (text, number) -> {
          if (WhiteSpace.skip(text, 0) == text.length()) {
            return;
          }
          if (format == InputFormat.CONLLU) {
            throw new InvalidInputException(
                lines.message(
                    number,
                    "this is CoNLL-U, and not a text on each line or a table. If it is text, use `withFormat(LINES)`."));
          }
          action.accept(new DocumentHeader(Long.toString(number), Map.of()), text);
        });
  }

  @Override
  public void close() {
    lines.close();
  }
}
