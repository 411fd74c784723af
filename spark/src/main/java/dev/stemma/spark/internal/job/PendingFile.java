package dev.stemma.spark.internal.job;

import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A file that gets its name only once it is whole. Every attempt at a task writes the same
 * sentences, so it does not matter which one's file stays. An object store shows no upload until it
 * is complete, and its rename is a copy, so there the target is written directly.
 */
final class PendingFile implements Closeable {
  private final FileSystem files;
  private final Path temporary;
  private final Path target;
  private final boolean isUpload;
  private final FSDataOutputStream out;
  private final Writer text;

  /** A target whose name ends in {@code .gz} is compressed. */
  PendingFile(FileSystem files, Path temporary, Path target) throws IOException {
    this.files = files;
    this.temporary = temporary;
    this.target = target;
    this.isUpload = files.hasPathCapability(target, CommonPathCapabilities.ABORTABLE_STREAM);
    this.out = files.create(isUpload ? target : temporary, isUpload);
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
    try {
      if (!isUpload && !files.rename(temporary, target) && !files.exists(target)) {
        throw new IOException("Cannot rename " + temporary + " to " + target);
      }
    } catch (FileAlreadyExistsException _) {
      // An earlier attempt's file stays. Some file systems say so by returning false.
    }
  }

  /** Drops the file, unless it was committed. */
  @Override
  public void close() throws IOException {
    if (isUpload) {
      out.abort();
      return;
    }
    try {
      text.close();
    } finally {
      files.delete(temporary, false);
    }
  }
}
