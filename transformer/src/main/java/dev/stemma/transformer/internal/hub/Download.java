package dev.stemma.transformer.internal.hub;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches one blob, which gets its name only once its hash is right. Locks may not work, so it
 * writes to a file of its own alone, and resumes from a copy of what others have left.
 */
final class Download {
  private static final Logger LOG = LoggerFactory.getLogger(Hub.class);
  private static final int ATTEMPTS = 4;
  private static final int RANGE_NOT_SATISFIABLE = 416;
  private static final Duration BETWEEN_REPORTS = Duration.ofSeconds(10);

  private final RemoteModel remote;
  private final RemoteFile file;
  private final Path blob;
  private final Path own;

  Download(RemoteModel remote, RemoteFile file, Path blob) {
    this.remote = remote;
    this.file = file;
    this.blob = blob;
    own = blob.resolveSibling(file.hash() + "." + UUID.randomUUID() + ".incomplete");
  }

  void run() throws IOException {
    String size = file.size() < 0 ? "" : " (" + readable(file.size()) + ")";
    LOG.info("Downloading {} of {}{}", file.name(), remote.name(), size);
    copyLongestLeftover();
    for (int attempt = 1; !Files.exists(blob); attempt++) {
      try {
        complete();
        ModelCache.moveUnlessPresent(own, blob);
      } catch (IOException e) {
        boolean hopeless =
            e instanceof StatusException answer
                && (answer.isRefusal() || answer.status() == Http.TOO_MANY_REQUESTS);
        if ((attempt == ATTEMPTS || hopeless) && !Files.exists(blob)) {
          if (Files.exists(own)) { // One leftover stays, under the name that Python resumes from.
            Files.move(own, blob.resolveSibling(file.hash() + ".incomplete"), ATOMIC_MOVE);
          }
          throw e;
        }
        LOG.info("Trying {} again: {}", file.name(), e.getMessage());
      }
    }
    for (Path leftover : leftovers()) {
      try {
        Files.deleteIfExists(leftover);
      } catch (FileSystemException e) {
        LOG.debug("Leaving a download that is open or another user's", e);
      }
    }
  }

  private void copyLongestLeftover() throws IOException {
    for (Path leftover : leftovers()) {
      try {
        if (!Files.exists(own) || Files.size(leftover) > Files.size(own)) {
          Files.copy(leftover, own, REPLACE_EXISTING);
        }
      } catch (FileSystemException e) {
        LOG.debug("Passing over a download that its owner has finished or keeps private", e);
      }
    }
  }

  private List<Path> leftovers() throws IOException {
    try (Stream<Path> files = Files.list(blob.resolveSibling("."))) {
      String pattern = file.hash() + ".*\\.incomplete";
      return files.filter(each -> String.valueOf(each.getFileName()).matches(pattern)).toList();
    }
  }

  private void complete() throws IOException {
    try (FileChannel out = FileChannel.open(own, CREATE, WRITE)) {
      if (file.size() < 0 || out.size() < file.size()) {
        append(remote.get(file, out.size()), out);
      }
      out.force(true);
    } catch (StatusException e) {
      if (e.status() != RANGE_NOT_SATISFIABLE) { // If there is no more, the checksum decides.
        throw e;
      }
    }
    if (!file.matches(own)) {
      Files.delete(own);
      throw new IOException(file.name() + " arrived with the wrong checksum");
    }
  }

  private void append(HttpURLConnection answer, FileChannel out) throws IOException {
    try (InputStream in = answer.getInputStream()) {
      if (answer.getResponseCode() != HttpURLConnection.HTTP_PARTIAL) {
        out.truncate(0);
      }
      long promised = out.size() + answer.getContentLengthLong();
      ReadableByteChannel body = Channels.newChannel(in);
      for (long report = System.nanoTime(); out.transferFrom(body, out.size(), 1 << 20) > 0; ) {
        if (file.size() >= 0 && out.size() > file.size()) {
          out.truncate(0);
          throw new IOException(file.name() + " is longer than the server announced");
        }
        if (System.nanoTime() - report > BETWEEN_REPORTS.toNanos()) {
          report = System.nanoTime();
          LOG.info("{}: {} so far", file.name(), readable(out.size()));
        }
      }
      if (out.size() < Math.max(promised, file.size())) {
        throw new IOException(file.name() + " broke off after " + readable(out.size()));
      }
    } finally {
      answer.disconnect();
    }
  }

  private static String readable(long bytes) {
    return bytes < 10_000_000 ? Math.ceilDiv(bytes, 1000) + " kB" : bytes / 1_000_000 + " MB";
  }
}
