package dev.stemma.cli.internal;

import dev.stemma.parser.Entry;
import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SentenceWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Tells the user how parsing goes, as the results pass on their way out. */
final class ParsingDisplay implements SentenceWriter {
  private static final int MOST_REASONS_SHOWN = 10;
  private static final int SENTENCES_BETWEEN_UPDATES = 64;

  private final SentenceWriter out;
  private final StatusLine status;
  private final boolean showsProgress;
  private final double totalBytes;
  private final long startedNanos = System.nanoTime();
  private long bytes;
  private long sentences;
  private long words;
  private long unparsed;

  /** Progress is not shown where it would be drawn among the results. */
  ParsingDisplay(SentenceWriter out, StatusLine status, List<Path> inputs, boolean showsProgress) {
    this.out = out;
    this.status = status;
    this.showsProgress = showsProgress;
    this.totalBytes =
        inputs.stream()
            .mapToDouble(f -> Files.isRegularFile(f) ? (double) f.toFile().length() : Double.NaN)
            .sum();
  }

  void read(long count) {
    bytes += count;
  }

  @Override
  public void write(Entry entry) {
    if (entry instanceof Rejected part) {
      String reason = FlagNames.in(part.message());
      out.write(new Rejected(reason, part.lines(), part.continuation()));
      if (!part.continuation() && ++unparsed <= MOST_REASONS_SHOWN) {
        status.print("stemma: " + reason);
      }
      return;
    }
    out.write(entry);
    count(entry.sentence());
  }

  @Override
  public Runnable prepare(Entry entry) {
    if (!(entry instanceof Sentence sentence)) {
      return () -> write(entry);
    }
    Runnable rest = out.prepare(sentence);
    return () -> {
      rest.run();
      count(sentence);
    };
  }

  private void count(Sentence sentence) {
    words += sentence.words().size();
    if (++sentences % SENTENCES_BETWEEN_UPDATES == 0 && showsProgress) {
      double seconds = (System.nanoTime() - startedNanos) / 1e9;
      double share = bytes / totalBytes;
      String left = share > 0 ? ", " + StatusLine.timeLeft(seconds * (1 - share) / share) : "";
      status.update(
          share, "%,d sentences, %,.0f words/s%s".formatted(sentences, words / seconds, left));
    }
  }

  @Override
  public void flush() {
    out.flush();
  }

  @Override
  public void finish() {
    out.finish();
    if (unparsed > 0) {
      status.print(
          "Kept %,d sentence(s) unparsed, each under an '# error' comment.".formatted(unparsed));
    }
  }
}
