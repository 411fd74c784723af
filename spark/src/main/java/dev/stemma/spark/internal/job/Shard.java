package dev.stemma.spark.internal.job;

import java.io.Serializable;
import java.util.Locale;

/**
 * The whole sentences of a part of a file, which one task parses.
 *
 * @param number counted from 0 over all files
 */
record Shard(int number, CorpusFile file, long firstLine) implements Serializable {
  /** Sentence 17 of shard 3 is 3000000017, so no task needs another's count. */
  long firstPosition() {
    return number * 1_000_000_000L + 1;
  }

  /** The names of the shards' files sort in the order of the input. */
  String fileName(String ending) {
    return String.format(Locale.ROOT, "part-%06d%s", number, ending);
  }
}
