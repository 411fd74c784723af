package dev.stemma.parser.internal.io;

import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.segment.TextSplitter;
import dev.stemma.tensor.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Streams the sentences of a file in memory that does not grow with its size. A bad sentence is an
 * {@link Entry.Refused}, and reading goes on after it; input that cannot be read at all throws
 * {@link InvalidInputException}.
 */
public final class SentenceReader implements AutoCloseable {
  public static final String NO_SEGMENTER =
      "the model cannot split raw text. Train it with the task 'segment', or for one sentence a line"
          + " with spaces between the words, pass --input tokens.";

  private final ByteSource source;
  private final EntryReader entries;
  private final InputFormat format;
  private long lastSentenceId;

  private SentenceReader(ByteSource source, Reading reading, @Nullable Segmenter segmenter) {
    this(source, 1, reading, segmenter);
  }

  /** Reads a part of a file, which starts at this line and between two sentences. */
  public SentenceReader(
      ByteSource source, long firstLine, Reading reading, @Nullable Segmenter segmenter) {
    this.source = source;
    LineReader lines = new LineReader(source, firstLine);
    InputFormat format = reading.format();
    if (format == InputFormat.AUTO) {
      format = Sniffer.isConllu(lines) ? InputFormat.CONLLU : InputFormat.TEXT;
      if (format == InputFormat.TEXT && segmenter == null) {
        Line first = Objects.requireNonNull(lines.next());
        throw new InvalidInputException(
            lines.message(
                first.number(),
                Objects.requireNonNullElse(
                    first.fault(), "this is not CoNLL-U, and " + NO_SEGMENTER)));
      }
    }
    this.format = format;
    var options = new TextSplitter.Options(format == InputFormat.LINES, reading.withOffsets());
    this.entries =
        switch (format) {
          case AUTO, CONLLU -> new ConlluReader(lines);
          case TOKENS -> new TokensReader(lines, () -> ++lastSentenceId);
          case TEXT, LINES ->
              new TextReader(
                  lines, required(segmenter, source.name()), options, () -> ++lastSentenceId);
        };
  }

  /** Returns what {@link InputFormat#AUTO} takes an input for, and uses up its first bytes. */
  public static InputFormat formatOf(ByteSource source) {
    return Sniffer.isConllu(new LineReader(source)) ? InputFormat.CONLLU : InputFormat.TEXT;
  }

  /** Reads text that is at hand. No first characters make it an archive. */
  public static SentenceReader of(
      String text, String name, Reading reading, @Nullable Segmenter segmenter) {
    if (!StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
      throw new InvalidInputException(
          name + ": it has an unpaired surrogate, which is no character. Remove it.");
    }
    // Offsets skip a file's byte order mark, but must count one that a string starts with.
    String file = text.startsWith("\uFEFF") ? "\uFEFF" + text : text;
    InputStream bytes = new ByteArrayInputStream(file.getBytes(StandardCharsets.UTF_8));
    return new SentenceReader(
        new ByteSource(bytes, StandardCharsets.UTF_8, name), reading, segmenter);
  }

  /** Opens a plain, gzip or xz file. With no charset and no byte order mark, it is UTF-8. */
  public static SentenceReader open(Path file, InputFormat format, @Nullable Charset charset) {
    return open(ByteSource.openFile(file), file.toString(), new Reading(format, charset), null);
  }

  /** Takes over a stream, to close it in the end. Messages call it {@code name}. */
  public static SentenceReader open(
      InputStream in, String name, Reading reading, @Nullable Segmenter segmenter) {
    try {
      return new SentenceReader(ByteSource.of(in, name, reading.encoding()), reading, segmenter);
    } catch (RuntimeException e) {
      try {
        in.close();
      } catch (IOException closing) {
        e.addSuppressed(closing);
      }
      throw e;
    }
  }

  /**
   * Makes the next {@code # sent_id} of tokens or raw text {@code count + 1}, to go on from other
   * files.
   */
  public void numberAfter(long count) {
    lastSentenceId = count;
  }

  /** Never {@code AUTO}. */
  public InputFormat format() {
    return format;
  }

  /** Returns the next entry, or null at the end of the input. */
  public @Nullable Entry next() {
    return entries.next();
  }

  @Override
  public void close() {
    try {
      source.bytes().close();
    } catch (IOException e) {
      throw ByteSource.failure(source.name(), e);
    }
  }

  private static Segmenter required(@Nullable Segmenter segmenter, String name) {
    if (segmenter == null) {
      throw new InvalidInputException(name + ": " + NO_SEGMENTER);
    }
    return segmenter;
  }
}
