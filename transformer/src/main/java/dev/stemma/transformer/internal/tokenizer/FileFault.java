package dev.stemma.transformer.internal.tokenizer;

import dev.stemma.tensor.InvalidInputException;
import java.nio.file.Path;
import java.util.Locale;

/** The cause and remedy of a fault in a tokenizer's file, on its way to where the file is known. */
final class FileFault extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST_QUOTE = 60;

  private FileFault(String message) {
    super(message);
  }

  static FileFault damaged(String cause) {
    return new FileFault(cause + ". Download or save the tokenizer again.");
  }

  static void unless(boolean sound, String cause) {
    if (!sound) {
      throw damaged(cause);
    }
  }

  static FileFault unsupported(String what, String supported) {
    return new FileFault(
        what
            + " is not implemented, and leaving it out would give wrong pieces. Use a tokenizer with "
            + supported
            + ".");
  }

  static FileFault tooLarge(String what, long limit, String unit) {
    return new FileFault(
        String.format(
            Locale.ROOT,
            "%s is over the limit of %,d %s. Check that this is the right file.",
            what,
            limit,
            unit));
  }

  /** Text from a file, made short and printable. */
  static String shorten(String text) {
    String head = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text;
    return head.replaceAll("\\p{Cc}", "?");
  }

  static String quote(String text) {
    return '"' + shorten(text) + '"';
  }

  /** This fault, with the line where it was found. */
  FileFault at(int line) {
    return new FileFault("line " + line + ": " + getMessage());
  }

  InvalidInputException in(Path file) {
    return new InvalidInputException(file + ": " + getMessage(), this);
  }
}
