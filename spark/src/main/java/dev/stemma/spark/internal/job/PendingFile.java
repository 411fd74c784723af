package dev.stemma.spark.internal.job;

import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A file that gets its name only once it is whole. Every attempt at a task writes the same
 * sentences, so it does not matter which one's file stays.
 */
final class PendingFile implements Closeable {
  private final FileSystem files;
  private final Path temporary;
  private final Path target;
  private final Writer text;

  /** A target whose name ends in {@code .gz} is compressed. */
  PendingFile(FileSystem files, Path temporary, Path target) throws IOException {
    this.files = files;
    this.temporary = temporary;
    this.target = target;
    OutputStream out = files.create(temporary, false);
    this.text =
        new BufferedWriter(
            new OutputStreamWriter(
                target.getName().endsWith(".gz") ? new GZIPOutputStream(out) : out,
                StandardCharsets.UTF_8));
  }

  void write(String more) throws IOException {
    text.write(more);
  }

  void commit() throws IOException {
    text.close();
    if (!files.rename(temporary, target) && !files.exists(target)) {
      throw new IOException("Cannot rename " + temporary + " to " + target);
    }
  }

  /** Drops the file, unless it was committed. */
  @Override
  public void close() throws IOException {
    try {
      text.close();
    } finally {
      files.delete(temporary, false);
    }
  }
}
