package dev.stemma.parser.internal.io;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.segment.SurfaceToken;
import dev.stemma.parser.internal.segment.TextSplitter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Reads raw text: paragraphs with blank lines between them, or one sentence a line. */
final class TextReader implements EntryReader {
  /** The splitter gets this much at a time, so that a long line's sentences do not pile up. */
  private static final int SLICE_CHARS = 4_096;

  private final LineReader lines;
  private final boolean sentencePerLine;
  private final TextSplitter splitter;
  private final LongSupplier sentenceIds;
  private final Queue<Sentence> ready = new ArrayDeque<>();
  private @Nullable Line reading;
  private int position;
  private @Nullable Line faulty;
  private @Nullable RefusedTokens refusing;
  private long lineNumber;
  private boolean blankSoFar = true;
  private boolean ended;

  TextReader(
      LineReader lines,
      Segmenter segmenter,
      TextSplitter.Options options,
      LongSupplier sentenceIds) {
    this.lines = lines;
    this.sentencePerLine = options.presegmented();
    this.splitter = new TextSplitter(segmenter, options, ready::add);
    this.sentenceIds = sentenceIds;
    lines.allowAnyLength();
  }

  @Override
  public @Nullable Entry next() {
    if (refusing != null && refusing.hasNext()) {
      return refusing.next();
    }
    while (ready.isEmpty() && faulty == null && !ended) {
      read();
    }
    if (!ready.isEmpty()) {
      return numbered(ready.remove());
    }
    if (faulty == null) {
      return null;
    }
    refusing =
        new RefusedTokens(lines, faulty, String.valueOf(faulty.fault()), sentenceIds.getAsLong());
    faulty = null;
    return refusing.next();
  }

  private void read() {
    Line line = reading == null ? lines.next() : reading;
    ended = line == null;
    if (line == null || line.fault() != null) {
      faulty = line;
      blankSoFar = true;
      splitter.endParagraph();
      splitter.flush();
      return;
    }
    lineNumber = line.number();
    int end = Math.min(line.text().length(), position + SLICE_CHARS);
    String slice = line.text().substring(position, end);
    blankSoFar &= WhiteSpace.skip(slice, 0) == slice.length();
    splitter.add(slice, line.offset() + position);
    reading = end < line.text().length() ? line : null;
    position = reading == null ? 0 : end;
    if (reading != null) {
      return;
    }
    if (line.complete()) {
      if (sentencePerLine || blankSoFar) {
        splitter.endParagraph();
      }
      blankSoFar = true;
    }
    if (!lines.hasLineAtHand()) {
      splitter.flush(); // The next read may wait for a program that waits for this answer.
    }
  }

  private Entry numbered(Sentence bare) {
    String text = SurfaceToken.text(bare);
    List<String> comments = new ArrayList<>(bare.comments());
    comments.add("# sent_id = " + sentenceIds.getAsLong());
    comments.add("# text = " + (text.endsWith(" ") ? text.substring(0, text.length() - 1) : text));
    Sentence sentence = new Sentence(comments, bare.words(), bare.multiwordTokens(), List.of());
    return new Entry.Accepted(
        sentence, new Place(lines.name(), lineNumber, new int[bare.words().size()]));
  }
}
