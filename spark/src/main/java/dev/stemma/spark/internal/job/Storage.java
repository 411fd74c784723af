package dev.stemma.spark.internal.job;

import dev.stemma.parser.Input;
import dev.stemma.tensor.InvalidInputException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.util.VersionInfo;
import org.apache.spark.util.SerializableConfiguration;

/** The file systems that Hadoop knows, on the driver and on executors. */
record Storage(SerializableConfiguration configuration) implements Serializable {
  Storage(Configuration configuration) {
    this(new SerializableConfiguration(configuration));
  }

  /** How messages and results call a file. */
  static String name(Path path) {
    return "file".equals(path.toUri().getScheme()) ? path.toUri().getPath() : path.toString();
  }

  /** Local files get no checksum files beside them. */
  FileSystem of(Path path) throws IOException {
    FileSystem files = path.getFileSystem(configuration.value());
    return files instanceof LocalFileSystem local ? local.getRaw() : files;
  }

  /** Makes what the user typed mean the same on every machine. */
  Path resolve(String typed) throws IOException {
    try {
      Path path = new Path(typed);
      return of(path).makeQualified(path);
    } catch (IllegalArgumentException | UnsupportedFileSystemException e) {
      throw new InvalidInputException(
          "'%s' is no path that Spark can use (%s). Name a file or a folder."
              .formatted(typed, e.getMessage()),
          e);
    } catch (RuntimeException e) {
      if (e.getCause() instanceof ClassNotFoundException) {
        throw new InvalidInputException(
            typed
                + ": Spark has no connector for this storage. For S3, use spark-submit --packages org.apache.hadoop:hadoop-aws:"
                + VersionInfo.getVersion()
                + ".",
            e);
      }
      throw e;
    }
  }

  /**
   * The files that a file's name, a folder's or a pattern stands for, in the order of their names.
   */
  List<Path> list(String typed) throws IOException {
    Path path = resolve(typed);
    FileSystem files = of(path);
    FileStatus[] matches =
        files.exists(path)
            ? new FileStatus[] {files.getFileStatus(path)}
            : files.globStatus(path, Storage::isVisible);
    List<Path> found = new ArrayList<>();
    collect(files, matches == null ? new FileStatus[0] : matches, found);
    if (found.isEmpty()) {
      throw new InvalidInputException(
          typed + ": there is no such file, nor a folder with files. Check the path.");
    }
    return found;
  }

  Input open(Path file, Charset charset) throws IOException {
    try {
      return Input.of(of(file).open(file), name(file)).withEncoding(charset);
    } catch (FileNotFoundException e) {
      throw new InvalidInputException(
          name(file)
              + ": an executor cannot open it. Check its permissions, and on a cluster keep it on storage that all machines share.",
          e);
    }
  }

  private static void collect(FileSystem files, FileStatus[] entries, List<Path> found)
      throws IOException {
    Arrays.sort(entries);
    for (FileStatus entry : entries) {
      if (entry.isDirectory()) {
        collect(files, files.listStatus(entry.getPath(), Storage::isVisible), found);
      } else if (files instanceof RawLocalFileSystem local
          && !local.pathToFile(entry.getPath()).isFile()) {
        throw new InvalidInputException(
            name(entry.getPath())
                + ": the job reads its input twice. Name a file, not a pipe or a device.");
      } else {
        found.add(entry.getPath());
      }
    }
  }

  /** As in Spark's own readers. */
  private static boolean isVisible(Path path) {
    return !path.getName().startsWith(".") && !path.getName().startsWith("_");
  }
}
