package dev.stemma.spark.internal.job;

import dev.stemma.parser.Entry;
import dev.stemma.parser.Input;
import dev.stemma.parser.Parser;
import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.spark.internal.KeyedEntry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives a shard's good sentences to the parser, and writes the others to its file of rejects. */
final class ShardReader {
  private final Shard shard;
  private final OutputFolder output;
  private final Totals totals;
  private @Nullable PendingFile rejects;
  private long position;

  ShardReader(Shard shard, OutputFolder output, Totals totals) {
    this.shard = shard;
    this.output = output;
    this.totals = totals;
    this.position = shard.firstPosition();
  }

  /** The rejects are committed when the stream has run out. */
  Stream<KeyedEntry> items(Parser parser, Iterator<byte[]> blocks, boolean oneOfSeveral) {
    CorpusFile file = shard.file();
    Input.Content content = new Input.Content(joined(blocks), file.charset());
    Input input =
        Input.ofPart(content, file.name(), shard.firstLine(), position).withFormat(file.format());
    Iterator<Entry> entries =
        parser
            .split(
                oneOfSeveral && shard.firstLine() == 1 ? input.withDocumentId(file.name()) : input)
            .iterator();
    return Stream.generate(() -> next(entries))
        .takeWhile(Optional::isPresent)
        .map(Optional::orElseThrow);
  }

  private Optional<KeyedEntry> next(Iterator<Entry> entries) {
    try {
      while (entries.hasNext()) {
        switch (entries.next()) {
          case Rejected rejected -> reject(rejected);
          case Sentence sentence -> {
            totals.sentences().add(1);
            totals.words().add(sentence.words().size());
            return Optional.of(new KeyedEntry(List.of(shard.file().name()), position++, sentence));
          }
        }
      }
      if (rejects != null) {
        rejects.commit();
      }
      totals.shards().add(1);
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write the rejects: " + e.getMessage(), e);
    }
  }

  private void reject(Rejected part) throws IOException {
    if (rejects == null) {
      rejects = output.openRejects(shard);
      TaskEnd.close(rejects);
    }
    rejects.write(
        new Rejected(Failures.withFlags(part.message()), part.lines(), part.continuation())
            .toConllu());
    if (!part.continuation()) {
      totals.rejects().add(1);
      position++;
    }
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
