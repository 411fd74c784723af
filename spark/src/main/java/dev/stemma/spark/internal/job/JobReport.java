package dev.stemma.spark.internal.job;

import java.io.PrintStream;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Tells on standard error what the job is about to do, how far it is, and what it has done. */
final class JobReport extends SparkListener {
  private static final long NANOS_BETWEEN_LINES = TimeUnit.SECONDS.toNanos(30);

  /** A shard that is this many times its size holds the job up. */
  private static final int OVERSIZE = 10;

  private final PrintStream err;
  private final Totals totals;
  private final int shards;
  private final long started = System.nanoTime();
  private long lastLine = started;

  JobReport(PrintStream err, ShardedCorpus corpus, Totals totals) {
    this.err = err;
    this.totals = totals;
    this.shards = corpus.shards().size();
    say("parsing %,d file(s) in %,d shard(s)", corpus.files().size(), shards);
    for (CorpusFile file : corpus.files()) {
      if (file.largestShard() / OVERSIZE > corpus.shardBytes()) {
        say(
            "%s: %,d bytes have no place to cut, so one task parses them. %s",
            file.name(), file.largestShard(), remedy(file));
      }
    }
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd end) {
    long done = totals.shards().sum();
    if (done > 0 && done < shards && System.nanoTime() - lastLine > NANOS_BETWEEN_LINES) {
      lastLine = System.nanoTime();
      double minutesLeft = seconds() / 60 * (double) (shards - done) / (double) done;
      say(
          "%,d of %,d shards, %,d sentences, about %,.0f min left",
          done, shards, totals.sentences().sum(), Math.ceil(minutesLeft));
    }
  }

  void finish(OutputFolder output) {
    long sentences = totals.sentences().sum();
    say(
        "%,d sentences and %,d words in %,.1f s (%,.0f sentences/s) are in %s",
        sentences,
        totals.words().sum(),
        seconds(),
        (double) sentences / seconds(),
        Storage.name(output.sentences()));
    if (totals.rejects().sum() > 0) {
      say("%,d refused: see %s", totals.rejects().sum(), Storage.name(output.rejects()));
    }
  }

  private static String remedy(CorpusFile file) {
    if (!Cutter.canCut(file.charset())) {
      return "Convert the file to UTF-8.";
    }
    return switch (file.format()) {
      case TEXT ->
          "Put blank lines between paragraphs, or for one sentence a line pass --input lines.";
      case AUTO, TABLE, CONLLU -> "Put blank lines between sentences.";
      case LINES, TOKENS -> "Give each sentence a line.";
    };
  }

  private double seconds() {
    return (double) (System.nanoTime() - started) / 1e9;
  }

  @SuppressWarnings("AnnotateFormatMethod") // That annotation would be one more dependency.
  private void say(String format, Object... values) {
    err.println("stemma-spark: " + String.format(Locale.ROOT, format, values));
  }
}
