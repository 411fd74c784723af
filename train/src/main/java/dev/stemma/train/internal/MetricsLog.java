package dev.stemma.train.internal;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.internal.Json;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.train.Phase;
import dev.stemma.train.TrainingListener;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** {@code metrics.jsonl}: a JSON object for each step and each dev score. */
final class MetricsLog implements AutoCloseable {
  private final Path file;
  private final FileChannel channel;

  /** Keeps the first so many bytes: what a checkpoint's run had logged. */
  MetricsLog(Path file, long keptBytes) {
    this.file = file;
    try {
      this.channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      channel.truncate(keptBytes).position(channel.size());
    } catch (IOException e) {
      throw Disk.cannotWrite(file, e);
    }
  }

  /** Many other programs give their logs the same name. */
  static boolean isOurs(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      return false;
    }
    try (InputStream in = Files.newInputStream(file)) {
      String start = new String(in.readNBytes(256), StandardCharsets.UTF_8);
      return start.isEmpty()
          || (start.startsWith("{\"phase\":") && start.contains("\"words_per_second\":"));
    }
  }

  /** Its lines, but for any that are damaged. */
  static List<JsonNode> read(Path file) {
    List<JsonNode> lines = new ArrayList<>();
    ObjectMapper json = new ObjectMapper();
    try {
      byte[] text = Files.exists(file) ? Files.readAllBytes(file) : new byte[0];
      for (String line : new String(text, StandardCharsets.UTF_8).lines().toList()) {
        try {
          lines.add(json.readTree(line));
        } catch (JsonProcessingException _) {
          // A picture is not worth a run.
        }
      }
      return lines;
    } catch (IOException e) {
      throw Disk.cannotWrite(file, e);
    }
  }

  void add(TrainingListener.Progress step, float gradientNorm, double rate) {
    append(
        line(step.phase(), step.epoch(), step.step())
            .put("loss", step.loss())
            .put("gradient_norm", gradientNorm)
            .put("lr", rate)
            .put("words_per_second", step.wordsPerSecond()));
  }

  void add(TrainingListener.Evaluation dev) {
    ObjectNode line = line(dev.phase(), dev.epoch(), dev.step());
    dev.scores().forEach((metric, f1) -> line.put("dev_" + metric.toLowerCase(Locale.ROOT), f1));
    append(line.put("best", dev.best()));
  }

  /** Copies an earlier stage's log. */
  void addAll(Path other) {
    try {
      append(Files.exists(other) ? Files.readAllBytes(other) : new byte[0]);
    } catch (IOException e) {
      throw Disk.cannotWrite(file, e);
    }
  }

  /** The length so far, all of it on the disk. */
  long syncedBytes() {
    try {
      channel.force(false);
      return channel.position();
    } catch (IOException e) {
      throw Disk.cannotWrite(file, e);
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw Disk.cannotWrite(file, e);
    }
  }

  private static ObjectNode line(Phase phase, int epoch, long step) {
    return Json.object().put("phase", Spelling.of(phase)).put("epoch", epoch).put("step", step);
  }

  private void append(ObjectNode line) {
    append((line + "\n").getBytes(StandardCharsets.UTF_8));
  }

  private void append(byte[] bytes) {
    try {
      for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
        channel.write(rest);
      }
    } catch (IOException e) {
      throw Disk.cannotWrite(file, e);
    }
  }
}
