package dev.stemma.transformer.internal.tokenizer;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * Reads vocab.txt and merges.txt, whose lines end at LF, CRLF or CR. Other breaks can be pieces.
 */
final class LineFile {
  private static final int MAX_LINE = Vocabulary.MAX_PIECE_LENGTH;

  private LineFile() {}

  /** Hands on each line without its trailing whitespace, once all are known to be within limits. */
  static void read(Path file, Consumer<String> lines) throws IOException {
    scan(file, _ -> {});
    scan(file, lines);
  }

  private static void scan(Path file, Consumer<String> lines) throws IOException {
    int number = 1;
    try (Reader in = TokenizerFile.text(file)) {
      var line = new StringBuilder();
      long characters = 0;
      for (int c, last = 0; (c = in.read()) >= 0 || !line.isEmpty(); last = c) {
        TokenizerFile.checkTable(number, ++characters);
        if (c == '\n' && last == '\r') {
          continue;
        }
        if (c < 0 || c == '\n' || c == '\r') {
          lines.accept(stripEnd(line));
          line.setLength(0);
          number++;
        } else if (line.append((char) c).length() > MAX_LINE) {
          throw FileFault.tooLarge("the line", MAX_LINE, "characters");
        }
      }
    } catch (FileFault fault) {
      throw fault.at(number);
    }
  }

  private static String stripEnd(StringBuilder line) {
    int end = line.length();
    while (end > 0 && CharClass.isWhitespace(line.charAt(end - 1))) {
      end--;
    }
    return line.substring(0, end);
  }
}
