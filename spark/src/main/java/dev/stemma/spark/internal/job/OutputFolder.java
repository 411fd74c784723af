package dev.stemma.spark.internal.job;

import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.UUID;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Where the results go. Tasks write in {@code _unfinished}, and {@code _SUCCESS} comes last. */
record OutputFolder(Storage storage, Path root) implements Serializable {
  Path sentences() {
    return new Path(root, "sentences");
  }

  Path rejects() {
    return new Path(root, "rejects.conllu");
  }

  void requireUnused() throws IOException {
    FileSystem files = storage.of(root);
    if (files.exists(root)
        && (files.getFileStatus(root).isFile() || files.listStatusIterator(root).hasNext())) {
      throw new InvalidInputException(
          Storage.name(root)
              + ": it exists already. Remove it, or name another folder with --out.");
    }
  }

  void create() throws IOException {
    requireUnused();
    String refusal =
        Storage.name(root) + ": the folder cannot be made. Check the path and its permissions.";
    try {
      storage.of(root).create(marker(), false).close();
    } catch (IOException e) {
      throw new InvalidInputException(refusal, e);
    }
  }

  /** Else each machine of a cluster would write to a folder of its own. */
  void requireShared() throws IOException {
    if (!storage.of(root).exists(marker())) {
      throw new InvalidInputException(
          Storage.name(root)
              + ": an executor cannot see this folder. Name one on storage that all machines share.");
    }
  }

  PendingFile openSentences(Shard shard, boolean gzip) throws IOException {
    storage.of(root).mkdirs(sentences());
    return open(new Path(sentences(), shard.fileName(gzip ? ".conllu.gz" : ".conllu")));
  }

  PendingFile openRejects(Shard shard) throws IOException {
    return open(new Path(shardRejects(), shard.fileName("")));
  }

  /** Joins the shards' rejects in order, and marks the folder as complete. */
  void finish() throws IOException {
    FileSystem files = storage.of(root);
    FileStatus[] parts = files.listStatus(shardRejects());
    Arrays.sort(parts);
    try (OutputStream out = files.create(rejects(), false)) {
      for (FileStatus part : parts) {
        try (InputStream in = files.open(part.getPath())) {
          in.transferTo(out);
        }
      }
    }
    files.delete(unfinished(), true);
    files.create(new Path(root, "_SUCCESS"), false).close();
  }

  private PendingFile open(Path target) throws IOException {
    return new PendingFile(
        storage.of(root), new Path(unfinished(), UUID.randomUUID().toString()), target);
  }

  private Path unfinished() {
    return new Path(root, "_unfinished");
  }

  /** An empty file, because on an object store a folder exists only by what is in it. */
  private Path marker() {
    return new Path(shardRejects(), "start");
  }

  private Path shardRejects() {
    return new Path(unfinished(), "rejects");
  }
}
