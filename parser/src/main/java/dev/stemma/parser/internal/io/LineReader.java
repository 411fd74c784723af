package dev.stemma.parser.internal.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Splits bytes into lines at LF, CRLF or CR. Unlike {@code BufferedReader} it holds a bounded part
 * of an endless line, knows which line has a bad byte, and reads on after both.
 */
final class LineReader {
  private static final int BUFFER_SIZE = 1 << 16;
  private static final char BYTE_ORDER_MARK = '\uFEFF';

  private final ByteSource source;
  private final CharsetDecoder decoder;
  private final ByteBuffer bytes = ByteBuffer.allocate(BUFFER_SIZE).flip();
  private final CharBuffer chars = CharBuffer.allocate(BUFFER_SIZE).flip();
  private final Deque<Line> unread = new ArrayDeque<>();
  private long number;
  private long offset;
  private boolean anyLength;
  private boolean endOfBytes;
  private boolean afterCarriageReturn;
  private boolean insideLongLine;

  /** The first bytes of the line being read that could not be decoded, as a message. */
  private @Nullable String badBytes;

  LineReader(ByteSource source) {
    this(source, 1);
  }

  LineReader(ByteSource source, long firstLine) {
    this.source = source;
    this.number = firstLine;
    this.decoder = source.charset().newDecoder();
  }

  String name() {
    return source.name();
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

  /** Whether {@link #next} can answer without reading. */
  boolean hasLineAtHand() {
    int from = chars.position() + (afterCarriageReturn ? 1 : 0);
    return !unread.isEmpty()
        || IntStream.range(from, chars.limit())
            .anyMatch(i -> chars.get(i) == '\n' || chars.get(i) == '\r');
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
      if (!marked && offset == 1 && number == 1) {
        offset = 0; // The file's own mark is no part of its text.
      }
      marked = true;
    }
    return insideLongLine || hasChars() ? readToLineBreak(marked) : null;
  }

  private Line readToLineBreak(boolean marked) {
    StringBuilder text = new StringBuilder();
    char[] buffer = chars.array();
    int limit = insideLongLine || anyLength ? Limits.REFUSED_PART_CHARS : Limits.LINE_BYTES;
    long first = offset;
    int size = 0;
    while (hasChars()) {
      int start = chars.position();
      int end = start;
      while (end < chars.limit() && buffer[end] != '\n' && buffer[end] != '\r') {
        size += utf8Size(buffer[end++]);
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
      decode();
    }
    return chars.hasRemaining();
  }

  /** Refills the characters. Bad bytes get a refill of their own, which ties them to their line. */
  private void decode() {
    chars.clear();
    CoderResult result = decoder.decode(bytes, chars, endOfBytes);
    while (chars.position() == 0 && result.isUnderflow() && !endOfBytes) {
      readBytes();
      result = decoder.decode(bytes, chars, endOfBytes);
    }
    if (chars.position() == 0 && result.isError()) {
      escapeBadBytes(result.length());
    }
    chars.flip();
  }

  private void escapeBadBytes(int reported) {
    // The UTF-16 decoder counts the unit after an unpaired surrogate too, which may be a line
    // break.
    int count = decoder.charset().name().startsWith("UTF-16") ? Math.min(reported, 2) : reported;
    byte[] bad = new byte[count];
    bytes.get(bad);
    String escaped = HexFormat.of().withPrefix("\\x").withUpperCase().formatHex(bad);
    chars.put(escaped);
    if (badBytes == null) {
      badBytes =
          "%s is not valid %s. Name the file's encoding with --encoding, such as --encoding windows-1252."
              .formatted(escaped, decoder.charset());
    }
  }

  private void readBytes() {
    bytes.compact();
    try {
      int count = source.bytes().read(bytes.array(), bytes.position(), bytes.remaining());
      endOfBytes = count < 0;
      bytes.position(bytes.position() + Math.max(count, 0)).flip();
    } catch (IOException e) {
      throw ByteSource.failure(name() + ":" + number, e);
    }
  }
}
