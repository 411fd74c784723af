package dev.stemma.spark.internal.job;

import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * What a first reading tells of a file. It costs little beside parsing, and finds a damaged archive
 * before any parsing is done.
 *
 * @param format never {@code AUTO}
 * @param firstLines the line at which each of its shards starts; even an empty file has one
 * @param bytes its size once unpacked
 * @param largestShard in bytes
 */
record CorpusFile(
    Path path,
    InputFormat format,
    String encoding,
    List<Long> firstLines,
    long bytes,
    long largestShard)
    implements Serializable {
  static CorpusFile survey(
      Storage storage, Path path, InputFormat asked, @Nullable String encoding, long shardBytes)
      throws IOException {
    Charset charset = encoding == null ? StandardCharsets.UTF_8 : Charset.forName(encoding);
    InputFormat format =
        asked == InputFormat.AUTO ? storage.open(path, charset).detectFormat() : asked;
    if (format == InputFormat.TABLE) {
      throw new InvalidInputException(
          path + ": this is a table. Load it as a DataFrame for SparkParser, or use --input text.");
    }
    Input.Content source = storage.open(path, charset).content();
    try (var _ = source.bytes()) {
      Cutter cutter = new Cutter(source, format, shardBytes);
      List<Long> firstLines = new ArrayList<>(List.of(1L));
      long bytes = 0;
      long inShard = 0;
      long largest = 0;
      for (Cutter.Block block = cutter.next(); block != null; block = cutter.next()) {
        if (block.shard() == firstLines.size()) {
          firstLines.add(block.firstLine());
          inShard = 0;
        }
        bytes += block.bytes().length;
        inShard += block.bytes().length;
        largest = Math.max(largest, inShard);
      }
      return new CorpusFile(path, format, source.encoding().name(), firstLines, bytes, largest);
    }
  }

  String name() {
    return Storage.name(path);
  }

  Charset charset() {
    return Charset.forName(encoding);
  }

  boolean isRawText() {
    return format == InputFormat.TEXT || format == InputFormat.LINES;
  }
}
