package dev.stemma.parser.internal.io;

import dev.stemma.parser.InputFormat;
import org.jspecify.annotations.Nullable;

/** Reads raw text: paragraphs with blank lines between them, or one sentence a line. */
final class TextReader extends ItemReader {
  /** A long line is handed on in slices, so that its sentences do not pile up. */
  private static final int SLICE_CHARS = 4_096;

  private @Nullable Line reading;
  private int position;
  private @Nullable RefusedTokens refusing;
  private boolean blankSoFar = true;

  TextReader(LineReader lines, InputFormat format) {
    super(lines, format);
    lines.allowAnyLength();
  }

  @Override
  public @Nullable Item next() {
    if (refusing != null && refusing.hasNext()) {
      return refusing.next();
    }
    Line line = reading == null ? lines.next() : reading;
    if (line == null) {
      return null;
    }
    String fault = line.fault();
    if (fault != null) {
      blankSoFar = true;
      refusing = new RefusedTokens(lines, line, fault);
      return refusing.next();
    }
    int start = position;
    int end = Math.min(line.text().length(), start + SLICE_CHARS);
    String slice = line.text().substring(start, end);
    reading = end < line.text().length() ? line : null;
    position = reading == null ? 0 : end;
    boolean blank = blankSoFar && WhiteSpace.skip(slice, 0) == slice.length();
    boolean endsLine = reading == null && line.complete();
    blankSoFar = blank || endsLine;
    return new Item.Text(
        slice, line.offset() + start, endsLine && (blank || format() == InputFormat.LINES));
  }
}
