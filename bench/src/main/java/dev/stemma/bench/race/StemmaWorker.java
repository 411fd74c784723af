package dev.stemma.bench.race;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.Parser;
import dev.stemma.parser.SavedModel;
import dev.stemma.parser.SentenceWriter;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The English model behind a {@link Worker}. A precision of "fast" means its fast parser. */
final class StemmaWorker {
  private final Map<String, Parser> parsers = new HashMap<>();
  private final Map<String, Runnable> slots = new HashMap<>();

  private StemmaWorker() {}

  public static void main(String[] arguments) throws IOException {
    StemmaWorker worker = new StemmaWorker();
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      Object reply;
      try {
        reply = worker.answer(Worker.JSON.readTree(line));
      } catch (RuntimeException e) {
        reply = Map.of("error", e.toString());
      }
      System.out.println(Worker.JSON.writeValueAsString(reply));
    }
  }

  private Object answer(JsonNode request) {
    String slot = request.path("slot").asText();
    Duration time = Duration.ofMillis(Math.round(1000 * request.path("seconds").asDouble()));
    String action = request.path("do").asText();
    if (action.equals("turn")) {
      return Turn.of(
          Objects.requireNonNull(slots.get(slot)), time, request.path("cpuTime").asBoolean());
    }
    if (action.equals("open")) {
      Runnable pass = pass(request.path("job"));
      // A file comes first, and warms up most of what the other rows run.
      new MeasurementOptions(0, Duration.ZERO, time)
          .shortened(request.at("/job/files").isEmpty() ? 4 : 1)
          .warm(pass);
      slots.put(slot, pass);
    }
    return Map.of();
  }

  private Runnable pass(JsonNode job) {
    Parser parser = parsers.computeIfAbsent(job.path("precision").asText(), _ -> load(job));
    List<String> texts = job.path("batches").valueStream().map(JsonNode::asText).toList();
    List<Input> files =
        job.path("files")
            .valueStream()
            .map(file -> Input.of(Path.of(file.asText())).withFormat(InputFormat.TEXT))
            .toList();
    if (job.path("task").asText().equals("segment")) {
      return () -> {
        texts.forEach(text -> split(parser, Input.ofText(text, "a text")));
        files.forEach(file -> split(parser, file));
      };
    }
    if (files.isEmpty()) {
      return () -> texts.forEach(parser::parse);
    }
    return () ->
        parser.parse(
            files, SentenceWriter.of(OutputStream.nullOutputStream(), "", OutputFormat.CONLLU));
  }

  private static void split(Parser parser, Input input) {
    try (Stream<?> sentences = parser.split(input.withFormat(InputFormat.TEXT))) {
      sentences.forEach(_ -> {});
    }
  }

  private static Parser load(JsonNode job) {
    boolean fast = job.path("precision").asText().equals("fast");
    DeviceOptions options =
        DeviceOptions.defaults()
            .withName(job.path("device").asText())
            .withThreads(job.path("threads").asInt());
    return Parser.load(
        fast ? SavedModel.english().fast() : SavedModel.english(), Device.open(options));
  }
}
