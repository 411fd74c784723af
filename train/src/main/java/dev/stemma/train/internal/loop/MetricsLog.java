package dev.stemma.train.internal.loop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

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
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A folder's {@code metrics.jsonl}: a JSON object for each step and each dev score. */
public record MetricsLog(Path folder) {
  static final String FILE = "metrics.jsonl";

  private interface Access<R> {
    R to(Path file) throws IOException;
  }

  /** Its lines, but for any that are damaged. */
  public List<JsonNode> read() {
    List<JsonNode> lines = new ArrayList<>();
    ObjectMapper json = new ObjectMapper();
    for (String line : text().lines().toList()) {
      try {
        lines.add(json.readTree(line));
      } catch (JsonProcessingException _) {
        // A picture is not worth a run.
      }
    }
    return lines;
  }

  /** Copies an earlier stage's log. */
  public void addAll(MetricsLog earlier) {
    append(earlier.text());
  }

  void add(TrainingListener.Progress step, float gradientNorm, double rate) {
    ObjectNode line = line(step.phase(), step.epoch(), step.step()).put("loss", step.loss());
    line.put("gradient_norm", gradientNorm).put("lr", rate);
    append(line.put("words_per_second", step.wordsPerSecond()) + "\n");
  }

  void add(TrainingListener.Evaluation dev) {
    ObjectNode line = line(dev.phase(), dev.epoch(), dev.step());
    dev.scores().forEach((metric, f1) -> line.put("dev_" + metric.toLowerCase(Locale.ROOT), f1));
    append(line.put("best", dev.best()) + "\n");
  }

  /** Many other programs give their logs the same name. */
  boolean isOurs() {
    return Files.isRegularFile(folder.resolve(FILE))
        && access(
            file -> {
              try (InputStream in = Files.newInputStream(file)) {
                String start = new String(in.readNBytes(256), UTF_8);
                return start.isEmpty()
                    || (start.startsWith("{\"phase\":") && start.contains("\"words_per_second\":"));
              }
            });
  }

  /** Keeps what had been logged at a checkpoint. */
  void truncate(long bytes) {
    access(
        file -> {
          if (bytes == 0) {
            return Files.deleteIfExists(file);
          }
          try (FileChannel channel = FileChannel.open(file, CREATE, WRITE)) {
            return channel.truncate(bytes);
          }
        });
  }

  /** The length so far, all of it on the disk. */
  long syncedBytes() {
    append("");
    return access(
        file -> {
          Disk.sync(file);
          return Files.size(file);
        });
  }

  private static ObjectNode line(Phase phase, int epoch, long step) {
    return Json.object().put("phase", SettingNames.of(phase)).put("epoch", epoch).put("step", step);
  }

  private String text() {
    return access(file -> Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "");
  }

  private void append(String text) {
    access(file -> Files.writeString(file, text, CREATE, APPEND));
  }

  private <R> R access(Access<R> access) {
    try {
      return access.to(folder.resolve(FILE));
    } catch (IOException e) {
      throw Disk.cannotWrite(folder.resolve(FILE), e);
    }
  }
}
