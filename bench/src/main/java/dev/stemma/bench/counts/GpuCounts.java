package dev.stemma.bench.counts;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.bench.whole.Models;
import dev.stemma.bench.whole.Sample;
import dev.stemma.bench.whole.ScratchFolder;
import dev.stemma.bench.whole.TrainingSteps;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.Example;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.internal.Json;
import dev.stemma.tensor.internal.Partition;
import dev.stemma.transformer.task.TextEmbedder;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/**
 * The launches and bytes of a parser with the tree head, in bf16.
 *
 * @param step a warm training step with dense AdamW
 * @param parse a warm parsing pass
 * @param embed a warm call of a {@link TextEmbedder} on the texts of the step
 */
public record GpuCounts(DriverCounts step, DriverCounts parse, DriverCounts embed) {
  private static final int WARM_STEPS = 2;

  /** Counts on batches of at most so many pieces, drawn from the sample. */
  public static GpuCounts of(BlankEncoder encoder, Sample sample, int stepPieces, int parsePieces) {
    CountingDriver cuda = new CountingDriver();
    try (ScratchFolder scratch = new ScratchFolder();
        Device device = cuda.device()) {
      Path folder = scratch.resolve("");
      encoder.write(folder, sample);
      ParserModel model =
          Models.untrained(device, folder.toString(), BlankEncoder.OPTIONS, sample.labels());
      model.freeze(_ -> Precision.BF16);
      List<Example> drawn =
          sample.randomBatches(1, parsePieces).getFirst().stream().map(model::prepare).toList();
      List<Example> pass = Partition.of(drawn, Example::pieces, parsePieces).getFirst();
      Runnable parsing = () -> model.parse(pass, Decoding.DEFAULT);
      parsing.run();

      List<Sentence> batch =
          Partition.of(drawn, Example::pieces, stepPieces).getFirst().stream()
              .map(Example::sentence)
              .toList();
      TrainingSteps training =
          new TrainingSteps(
              Models.untrained(device, folder.toString(), BlankEncoder.OPTIONS, sample.labels()),
              false);
      for (int i = 0; i < WARM_STEPS; i++) {
        training.queue(batch);
      }
      TextEmbedder embedder = TextEmbedder.load(device, folder.toString(), BlankEncoder.OPTIONS);
      List<String> texts = batch.stream().map(each -> String.join(" ", each.forms())).toList();
      embedder.embed(texts);
      return new GpuCounts(
          cuda.count(() -> training.queue(batch)),
          cuda.count(parsing),
          cuda.count(() -> embedder.embed(texts)));
    }
  }

  public ObjectNode json() {
    ObjectNode json =
        Json.object()
            .put("step_launches", step.total().launches())
            .put("step_uploads", step.uploads())
            .put("step_drains", step.drains())
            .put("step_gigabytes", (double) step.others().bytes() / 1e9)
            .put("parse_launches", parse.total().launches())
            .put("parse_uploads", parse.uploads())
            .put("parse_gigabytes", (double) parse.others().bytes() / 1e9)
            .put("embed_launches", embed.total().launches())
            .put("embed_gigabytes", (double) embed.others().bytes() / 1e9);
    json.set("step_kernels", new ObjectMapper().valueToTree(step.kernels()));
    return json.set("parse_kernels", new ObjectMapper().valueToTree(parse.kernels()));
  }

  public String markdown() {
    return table("A training step", step)
        + "\n"
        + table("A parsing pass", parse)
        + "\n"
        + table("Embedding the step's texts", embed);
  }

  private static String table(String title, DriverCounts counts) {
    StringBuilder text = new StringBuilder("## " + title + "\n\n");
    text.append(
        "| Kernel | Launches | GB | TFLOP | Least ms on an H100 |\n|---|--:|--:|--:|--:|\n");
    counts.kernels().entrySet().stream()
        .sorted(Comparator.comparingDouble(kernel -> -kernel.getValue().millis()))
        .forEach(kernel -> text.append(row(kernel.getKey(), kernel.getValue())));
    return text.append(row("All but products and optimiser", counts.others()))
        .append(row("All", counts.total()))
        .append(
            "\nUploads: %d. Waits that leave the card with nothing queued: %d.\n"
                .formatted(counts.uploads(), counts.drains()))
        .toString();
  }

  private static String row(String name, DriverCounts.Work work) {
    return String.format(
        Locale.ROOT,
        "| %s | %d | %.3f | %.2f | %.3f |\n",
        name,
        work.launches(),
        (double) work.bytes() / 1e9,
        (double) work.flops() / 1e12,
        work.millis());
  }
}
