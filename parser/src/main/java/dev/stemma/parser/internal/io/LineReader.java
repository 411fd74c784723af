package dev.stemma.parser.internal.io;

import dev.stemma.parser.Input;
import dev.stemma.tensor.InvalidInputException;
import java.nio.CharBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Splits text into lines at LF, CRLF or CR. Unlike {@code BufferedReader} it holds a bounded part
 * of an endless line, knows which line has a bad byte, and reads on after both.
 */
public final class LineReader implements AutoCloseable {
  static final int BUFFER_SIZE = 1 << 16;
  private static final char BYTE_ORDER_MARK = '\uFEFF';

  private final Characters source;
  private final String name;
  private final boolean isFile;
  private final CharBuffer chars;
  private final Deque<Line> unread = new ArrayDeque<>();
  private long number;
  private long offset;
  private boolean anyLength;

  private boolean afterCarriageReturn;
  private boolean insideLongLine;

  /** The first bytes of the line being read that could not be decoded, as a message. */
  private @Nullable String badBytes;

  private LineReader(Characters source, String name, long firstLine, int bufferSize) {
    this.source = source;
    this.name = name;
    this.isFile = source instanceof Characters.Decoded;
    this.number = firstLine;
    this.chars = CharBuffer.allocate(bufferSize).flip();
  }

  /** Takes over the bytes. */
  public static LineReader of(Input.Content content, String name, long firstLine) {
    return new LineReader(new Characters.Decoded(content), name, firstLine, BUFFER_SIZE);
  }

  public static LineReader of(String text, String name) {
    return new LineReader(Characters.of(text), name, 1, Math.min(text.length(), BUFFER_SIZE));
  }

  /** Gives {@code action} each line and its number, and refuses the first bad one. */
  public void forEach(ObjLongConsumer<String> action) {
    for (Line line = next(); line != null; line = next()) {
      String fault = line.fault();
      if (fault != null) {
        throw new InvalidInputException(message(line.number(), fault));
      }
      action.accept(line.text(), line.number());
    }
  }

  @Override
  public void close() {
    source.close();
  }

  String name() {
    return name;
  }

  /** Returns {@code file:line: problem}. */
  String message(long line, String problem) {
    return name() + ":" + line + ": " + problem;
  }

  /** From now on a long line is no fault. It still comes in parts. */
  void allowAnyLength() {
    anyLength = true;
    Line last = unread.peekLast();
    if (last != null && !last.complete()) {
      unread.removeLast();
      unread.addLast(
          new Line(last.number(), last.offset(), last.text(), badBytes, last.marked(), false));
    }
  }

  /** Makes {@code line} the next one again. */
  void unread(Line line) {
    unread.push(line);
  }

  @Nullable Line nextNotBlank() {
    Line line = next();
    while (line != null && line.isBlank()) {
      line = next();
    }
    return line;
  }

  @Nullable Line next() {
    if (!unread.isEmpty()) {
      return unread.pop();
    }
    badBytes = null;
    if (afterCarriageReturn) {
      skip('\n');
      afterCarriageReturn = false;
    }
    boolean marked = false;
    while (!insideLongLine && skip(BYTE_ORDER_MARK)) {
      if (isFile && !marked && offset == 1 && number == 1) {
        offset = 0; // A file's own mark is no part of its text, while a string's is.
      }
      marked = true;
    }
    return insideLongLine || hasChars() ? readToLineBreak(marked) : null;
  }

  private Line readToLineBreak(boolean marked) {
    char[] buffer = chars.array();
    int from = chars.position();
    int to = lineBreak(buffer, from, chars.limit());
    if (to < chars.limit() && !insideLongLine) { // Nearly every line lies whole in the buffer.
      Line line =
          new Line(number++, offset, new String(buffer, from, to - from), badBytes, marked, true);
      afterCarriageReturn = buffer[to] == '\r';
      offset += to + 1 - from;
      chars.position(to + 1);
      return line;
    }
    StringBuilder text = new StringBuilder();
    int limit = insideLongLine || anyLength ? Limits.REFUSED_PART_CHARS : Limits.LINE_BYTES;
    long first = offset;
    int size = 0;
    while (hasChars()) {
      int start = chars.position();
      int end = lineBreak(buffer, start, chars.limit());
      for (int i = start; i < end; i++) {
        size += utf8Size(buffer[i]);
      }
      text.append(buffer, start, end - start);
      chars.position(end);
      offset += end - start;
      if (size > limit) {
        insideLongLine = true;
        return new Line(number, first, text.toString(), fault(), marked, false);
      }
      if (chars.hasRemaining()) {
        afterCarriageReturn = chars.get() == '\r';
        offset++;
        break;
      }
    }
    Line line = new Line(number++, first, text.toString(), fault(), marked, true);
    insideLongLine = false;
    return line;
  }

  private static int lineBreak(char[] buffer, int from, int to) {
    for (int i = from; i < to; i++) {
      if (buffer[i] == '\n' || buffer[i] == '\r') {
        return i;
      }
    }
    return to;
  }

  private @Nullable String fault() {
    return insideLongLine && !anyLength ? Limits.LINE_TOO_LONG : badBytes;
  }

  private static int utf8Size(char c) {
    if (c < 0x80) {
      return 1;
    }
    return c < 0x800 || Character.isSurrogate(c) ? 2 : 3;
  }

  private boolean skip(char c) {
    boolean found = hasChars() && chars.get(chars.position()) == c;
    if (found) {
      chars.position(chars.position() + 1);
      offset++;
    }
    return found;
  }

  private boolean hasChars() {
    if (!chars.hasRemaining()) {
      String fault = source.fill(chars.clear());
      badBytes = badBytes == null ? fault : badBytes;
      chars.flip();
    }
    return chars.hasRemaining();
  }
}
