package dev.stemma.parser.internal.io;

import dev.stemma.parser.Input;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Where a {@link LineReader} gets its text. */
interface Characters {
  /**
   * Adds the next characters to an empty buffer, or none at the end.
   *
   * @return why they stand for bytes that could not be decoded, or null
   */
  @Nullable String fill(CharBuffer chars);

  default void close() {}

  static Characters of(String text) {
    CharBuffer rest = CharBuffer.wrap(text);
    return chars -> {
      int count = Math.min(rest.remaining(), chars.remaining());
      if (count < rest.remaining() && Character.isLowSurrogate(rest.charAt(count))) {
        count--;
      }
      chars.put(rest.slice(rest.position(), count));
      rest.position(rest.position() + count);
      return null;
    };
  }

  /** Bad bytes are spelt {@code \xNN} in a fill of their own, which ties them to their line. */
  final class Decoded implements Characters {
    private final InputStream in;
    private final CharsetDecoder decoder;
    private final ByteBuffer bytes = ByteBuffer.allocate(LineReader.BUFFER_SIZE).flip();
    private boolean ended;

    Decoded(Input.Content content) {
      this.in = content.bytes();
      this.decoder = content.encoding().newDecoder();
    }

    @Override
    public @Nullable String fill(CharBuffer chars) {
      CoderResult result = decoder.decode(bytes, chars, ended);
      while (chars.position() == 0 && result.isUnderflow() && !ended) {
        read();
        result = decoder.decode(bytes, chars, ended);
      }
      if (chars.position() > 0 || !result.isError()) {
        return null;
      }
      // The UTF-16 decoder counts the unit after an unpaired surrogate too, which may end the line.
      boolean utf16 = decoder.charset().name().startsWith("UTF-16");
      byte[] bad = new byte[utf16 ? Math.min(result.length(), 2) : result.length()];
      bytes.get(bad);
      String escaped = HexFormat.of().withPrefix("\\x").withUpperCase().formatHex(bad);
      chars.put(escaped);
      return "%s is not valid %s. Name the file's encoding, as in `withEncoding(windows-1252)`."
          .formatted(escaped, decoder.charset());
    }

    @Override
    public void close() {
      try {
        in.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private void read() {
      try {
        int count = in.read(bytes.compact().array(), bytes.position(), bytes.remaining());
        ended = count < 0;
        bytes.position(bytes.position() + Math.max(count, 0)).flip();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
