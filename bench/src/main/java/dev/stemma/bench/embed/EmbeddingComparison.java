package dev.stemma.bench.embed;

import dev.stemma.bench.comparison.Candidate;
import dev.stemma.bench.comparison.Race;
import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.bench.suites.Settings;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.internal.hub.Hub;
import dev.stemma.transformer.task.TextEmbedder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * From strings to vectors, in Stemma and in ONNX Runtime, in fp32 and in int8.
 *
 * @param graphs a hub name or a folder with the encoder's ONNX files
 */
public record EmbeddingComparison(
    Settings settings, MeasurementOptions measurement, String graphs) {
  private static final double SAME_MODEL = 0.9999;

  private record Embedder(String name, Function<List<String>, float[][]> embed) {}

  public BenchReport run(List<String> texts) {
    Hub hub = Hub.fromEnvironment();
    Tokenizer tokenizer = Tokenizer.load(hub.resolve(settings.encoder()));
    int threads = settings.threads();
    try (Device wide = Device.open(settings.options().withPrecision(Precision.FP32));
        Device narrow = Device.open(settings.options().withPrecision(Precision.INT8));
        var fp32 = TextEmbedder.load(wide, settings.encoder());
        var int8 = TextEmbedder.load(narrow, settings.encoder());
        var onnxFp32 = new OnnxEmbedder(graph(hub, "model"), tokenizer, fp32.maxPieces(), threads);
        var onnxInt8 =
            new OnnxEmbedder(graph(hub, "model_quantized"), tokenizer, fp32.maxPieces(), threads)) {
      List<Embedder> embedders =
          List.of(
              new Embedder("Stemma fp32", fp32::embed),
              new Embedder("ONNX Runtime fp32", onnxFp32::embed),
              new Embedder("Stemma int8", int8::embed),
              new Embedder("ONNX Runtime int8", onnxInt8::embed));
      List<String> notes = cosines(embedders, texts);
      List<Candidate> candidates =
          embedders.stream()
              .map(e -> Candidate.local(e.name(), measurement, () -> e.embed().apply(texts).length))
              .toList();
      Race comparison = Race.run(candidates, "sentences/s", settings, measurement);
      List<ChartSeries> rates = comparison.results();
      notes.add(
          "%d sentences a call, with tokenizing. ONNX Runtime %s ran the graphs of %s."
              .formatted(texts.size(), onnxFp32.version(), graphs));
      notes.add(comparison.peakNote());
      return new BenchReport(
          "Sentence embeddings with " + settings.encoderName(),
          Machine.of(wide),
          List.of(
              ReportRow.versus(rates.get(0), rates.get(1)),
              ReportRow.versus(rates.get(2), rates.get(3))),
          notes);
    }
  }

  static double dot(float[] a, float[] b) {
    double sum = 0;
    for (int i = 0; i < a.length; i++) {
      sum += a[i] * b[i];
    }
    return sum;
  }

  private Path graph(Hub hub, String name) {
    Path folder = hub.resolveWithoutWeights(graphs);
    String file = "onnx/" + name + ".onnx";
    if (!hub.fetch(graphs, folder, file)) {
      throw new InvalidInputException(graphs + " has no " + file + ". Name other graphs.");
    }
    return folder.resolve(file);
  }

  /** Sets the others against the first, and refuses an fp32 rival that is another model. */
  private List<String> cosines(List<Embedder> embedders, List<String> texts) {
    float[][] exact = embedders.getFirst().embed().apply(texts);
    List<String> notes = new ArrayList<>();
    for (Embedder other : embedders.subList(1, embedders.size())) {
      float[][] vectors = other.embed().apply(texts);
      DoubleSummaryStatistics cosines =
          IntStream.range(0, exact.length)
              .mapToDouble(i -> cosine(exact[i], vectors[i]))
              .summaryStatistics();
      if (other.name().endsWith("fp32") && !(cosines.getMin() > SAME_MODEL)) {
        throw new InvalidInputException(
            "%s is not %s with mean pooling. Name the graphs of that model."
                .formatted(graphs, settings.encoder()));
      }
      notes.add(
          String.format(
              Locale.ROOT,
              "%s has a cosine to Stemma's fp32 of %.5f on average, and %.5f at the least.",
              other.name(),
              cosines.getAverage(),
              cosines.getMin()));
    }
    return notes;
  }

  private static double cosine(float[] a, float[] b) {
    return a.length == b.length ? dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) : 0;
  }
}
