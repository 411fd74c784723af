package dev.stemma.spark.internal.job;

import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a file's bytes into shards, and hands them over in blocks of bounded size. A shard that has
 * reached its size ends at the next place where a reader would start afresh: after a blank line, or
 * after any line where each is a sentence.
 */
final class Cutter {
  /**
   * Bytes of one shard.
   *
   * @param shard counted from 0 in the file
   * @param firstLine the line at which that shard starts
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Block(int shard, long firstLine, byte[] bytes) {}

  private static final int BLOCK_BYTES = 1 << 16;
  private static final String ASCII_SPACE = "\n\r\t ";

  /** Other columns than CoNLL-U's ten are named once, so a later shard could not be read. */
  private static final Pattern PLUS =
      Pattern.compile(
          "#\\h*global\\.columns\\h*=(?! ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\\R)");

  private final Input.Content source;
  private final boolean sentencePerLine;
  private long shardBytes;
  private final byte[] buffer = new byte[BLOCK_BYTES];
  private int position;
  private int limit;
  private int shard;
  private long firstLine = 1;
  private long line = 1;
  private long size;
  private boolean afterCarriageReturn;
  private boolean blankSoFar = true;
  private boolean betweenSentences;

  Cutter(Input.Content source, InputFormat format, long shardBytes) {
    this.source = source;
    this.sentencePerLine = format == InputFormat.LINES || format == InputFormat.TOKENS;
    this.shardBytes = canCut(source.encoding()) ? shardBytes : Long.MAX_VALUE;
  }

  /** Whether line breaks show in the bytes, and what follows one can be decoded alone. */
  static boolean canCut(Charset charset) {
    return charset.equals(StandardCharsets.UTF_8)
        || (charset.canEncode()
            && charset.newEncoder().maxBytesPerChar() == 1
            && Arrays.equals(
                ASCII_SPACE.getBytes(charset), ASCII_SPACE.getBytes(StandardCharsets.US_ASCII)));
  }

  /** Returns null at the end of the file. */
  @Nullable Block next() {
    if (position == limit && !refill()) {
      return null;
    }
    if (endsBefore(buffer[position])) {
      shard++;
      firstLine = line;
      size = 0;
    }
    int start = position;
    do {
      take(buffer[position++]);
    } while (position < limit && !endsBefore(buffer[position]));
    return new Block(shard, firstLine, Arrays.copyOfRange(buffer, start, position));
  }

  private boolean endsBefore(byte next) {
    return size >= shardBytes && betweenSentences && !completesCrlf(next);
  }

  private boolean completesCrlf(byte next) {
    return afterCarriageReturn && next == '\n';
  }

  private void take(byte next) {
    if (!completesCrlf(next)) {
      boolean lineBreak = next == '\n' || next == '\r';
      betweenSentences = lineBreak && (blankSoFar || sentencePerLine);
      blankSoFar = lineBreak || (blankSoFar && (next == ' ' || next == '\t'));
      line += lineBreak ? 1 : 0;
    }
    afterCarriageReturn = next == '\r';
    size++;
  }

  private boolean refill() {
    try {
      position = 0;
      limit = source.bytes().readNBytes(buffer, 0, buffer.length);
      if (shard == 0
          && size == 0
          && PLUS.matcher(new String(buffer, 0, limit, StandardCharsets.ISO_8859_1)).find()) {
        shardBytes = Long.MAX_VALUE;
      }
      return limit > 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
