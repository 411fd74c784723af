package dev.stemma.transformer.internal.hub;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches one blob. It resumes after a break, and gets its name only once its hash is right. */
final class Download {
  private static final Logger LOG = LoggerFactory.getLogger(Hub.class);
  private static final int ATTEMPTS = 4;
  private static final int RANGE_NOT_SATISFIABLE = 416;
  private static final Duration BETWEEN_REPORTS = Duration.ofSeconds(10);

  private final RemoteModel remote;
  private final RemoteFile file;
  private final Path blob;
  private final Path partial;

  Download(RemoteModel remote, RemoteFile file, Path blob) {
    this.remote = remote;
    this.file = file;
    this.blob = blob;
    this.partial = blob.resolveSibling(file.hash() + ".incomplete");
  }

  void run() throws IOException {
    String size = file.size() < 0 ? "" : " (" + readable(file.size()) + ")";
    LOG.info("Downloading {} of {}{}", file.name(), remote.name(), size);
    for (int attempt = 1; ; attempt++) {
      try {
        complete();
        Files.move(partial, blob, StandardCopyOption.ATOMIC_MOVE);
        return;
      } catch (IOException e) {
        if (attempt == ATTEMPTS
            || (e instanceof StatusException status
                && (status.isRefusal() || status.status() == RateLimit.TOO_MANY_REQUESTS))) {
          throw e;
        }
        LOG.info("Trying {} again: {}", file.name(), e.getMessage());
      }
    }
  }

  private void complete() throws IOException {
    try (FileChannel out =
        FileChannel.open(partial, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      if (file.size() < 0 || out.size() < file.size()) {
        appendRest(out);
      }
      out.force(true);
    }
    if (!file.matches(partial)) {
      Files.delete(partial);
      throw new IOException(file.name() + " arrived with the wrong checksum");
    }
  }

  private void appendRest(FileChannel out) throws IOException {
    HttpURLConnection answer;
    try {
      answer = remote.get(file, out.size());
    } catch (StatusException e) {
      if (e.status() == RANGE_NOT_SATISFIABLE) {
        return; // There is no more, and the checksum will tell whether that is right.
      }
      throw e;
    }
    try (InputStream in = answer.getInputStream()) {
      if (answer.getResponseCode() != HttpURLConnection.HTTP_PARTIAL) {
        out.truncate(0);
      }
      long promised = out.size() + answer.getContentLengthLong();
      copy(in, out.position(out.size()));
      if (out.size() < Math.max(promised, file.size())) {
        throw new IOException(file.name() + " broke off after " + readable(out.size()));
      }
    } finally {
      answer.disconnect();
    }
  }

  private void copy(InputStream in, FileChannel channel) throws IOException {
    OutputStream out = Channels.newOutputStream(channel);
    byte[] buffer = new byte[1 << 16];
    long lastReport = System.nanoTime();
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      out.write(buffer, 0, count);
      if (file.size() >= 0 && channel.position() > file.size()) {
        channel.truncate(0);
        throw new IOException(file.name() + " is longer than the server announced");
      }
      if (System.nanoTime() - lastReport > BETWEEN_REPORTS.toNanos()) {
        lastReport = System.nanoTime();
        LOG.info("{}: {} so far", file.name(), readable(channel.position()));
      }
    }
  }

  private static String readable(long bytes) {
    return bytes < 10_000_000 ? Math.ceilDiv(bytes, 1000) + " kB" : bytes / 1_000_000 + " MB";
  }
}
