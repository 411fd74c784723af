package dev.stemma.spark.internal.job;

import dev.stemma.parser.internal.io.ByteSource;
import dev.stemma.parser.internal.io.Entry;
import dev.stemma.parser.internal.io.Reading;
import dev.stemma.parser.internal.io.SentenceReader;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.spark.internal.Item;
import dev.stemma.spark.internal.ParsedItems;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives a shard's good sentences to the parser, and writes the others to its file of rejects. */
final class ShardReader implements ParsedItems.Source {
  private final Shard shard;
  private final OutputFolder output;
  private final Totals totals;
  private final List<String> origin;
  private final SentenceReader reader;
  private @Nullable PendingFile rejects;
  private long position;

  ShardReader(
      Shard shard,
      Iterator<byte[]> blocks,
      @Nullable Segmenter segmenter,
      OutputFolder output,
      Totals totals) {
    CorpusFile file = shard.file();
    this.shard = shard;
    this.output = output;
    this.totals = totals;
    this.origin = List.of(file.name());
    this.reader =
        new SentenceReader(
            new ByteSource(joined(blocks), file.charset(), file.name()),
            shard.firstLine(),
            new Reading(file.format(), file.charset()),
            segmenter);
    this.position = shard.firstPosition();
    reader.numberAfter(position - 1);
  }

  @Override
  public boolean read(Consumer<Item> items) {
    Entry entry = reader.next();
    try {
      switch (entry) {
        case Entry.Accepted accepted -> {
          totals.sentences().add(1);
          totals.words().add(accepted.sentence().words().size());
          items.accept(Item.of(origin, position++, accepted.sentence()));
        }
        case Entry.Refused refused -> reject(refused);
        case null -> finish();
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write the rejects: " + e.getMessage(), e);
    }
    return entry != null;
  }

  private void reject(Entry.Refused refused) throws IOException {
    if (rejects == null) {
      rejects = output.openRejects(shard);
      TaskEnd.close(rejects);
    }
    rejects.write(refused.text());
    if (!refused.continuation()) {
      totals.rejects().add(1);
      position++;
    }
  }

  private void finish() throws IOException {
    if (rejects != null) {
      rejects.commit();
    }
    totals.shards().add(1);
  }

  @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing newer.
  private static InputStream joined(Iterator<byte[]> blocks) {
    return new SequenceInputStream(
        new Enumeration<InputStream>() {
          @Override
          public boolean hasMoreElements() {
            return blocks.hasNext();
          }

          @Override
          public InputStream nextElement() {
            return new ByteArrayInputStream(blocks.next());
          }
        });
  }
}
