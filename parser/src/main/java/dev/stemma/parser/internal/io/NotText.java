package dev.stemma.parser.internal.io;

import dev.stemma.tensor.InvalidInputException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;

/** Refuses a file that holds no plain text, by its first bytes, one character each. */
final class NotText {
  private static final String UNPACK = ". Unpack it, and name the files in it.";
  private static final String EXPORT = ". Save its text as plain text, and name that file.";

  private record Kind(Pattern signature, String problem) {
    Kind(String signature, String problem) {
      this(Pattern.compile(signature, Pattern.DOTALL), problem);
    }
  }

  private static final List<Kind> KINDS =
      List.of(
          new Kind(".{257}ustar[ \\x00]{1,2}[0\\x00]", "a tar archive" + UNPACK),
          new Kind("PK\\x03\\x04.{26}(\\[Content_Types|_rels/|mimetype)", "a document" + EXPORT),
          new Kind("PK\\x03\\x04", "a zip archive" + UNPACK),
          new Kind("\\x28\\xB5\\x2F\\xFD|7z\\xBC\\xAF|Rar!\\x1A", "zstd, 7z or RAR" + UNPACK),
          new Kind("\\x1F\\x8B|\\xFD7zX", "compressed twice" + UNPACK),
          new Kind("%PDF-\\d\\.\\d *[\\r\\n%]", "a PDF document" + EXPORT),
          new Kind("%!PS-|\\{\\\\rtf1|\\xD0\\xCF\\x11\\xE0", "a formatted document" + EXPORT),
          new Kind("\\x89PNG|\\xFF\\xD8\\xFF", "an image" + EXPORT));

  /** Text may have a stray control character. Of random bytes, one in ten is one. */
  private static final int FEWEST_CONTROLS = 8;

  private static final int CHARS_PER_CONTROL = 20;

  private NotText() {}

  static void refuse(String start, Charset charset, String name) {
    for (Kind kind : KINDS) {
      if (kind.signature.matcher(start).lookingAt()) {
        throw new InvalidInputException(name + ": this is " + kind.problem);
      }
    }
    String text = new String(start.getBytes(StandardCharsets.ISO_8859_1), charset);
    // Such bytes are valid UTF-8, so nothing later would refuse them.
    if (text.matches("(?s)([^\\x00]\\x00[^\\x00]\\x00|\\x00[^\\x00]\\x00[^\\x00]).*")) {
      throw new InvalidInputException(
          name
              + ":1: this looks like UTF-16 without a byte order mark. Use `withEncoding(UTF-16LE)` or `withEncoding(UTF-16BE)`.");
    }
    long controls =
        text.chars().filter(c -> c < ' ' && "\b\t\n\013\f\r\033".indexOf(c) < 0).count();
    if (controls >= Math.max(FEWEST_CONTROLS, text.length() / CHARS_PER_CONTROL)
        && (text.contains("\0") || text.contains("\uFFFD"))) {
      throw new InvalidInputException(
          name + ": this is binary data. Name a file of plain text or CoNLL-U.");
    }
  }
}
