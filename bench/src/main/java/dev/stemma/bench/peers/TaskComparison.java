package dev.stemma.bench.peers;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stemma.bench.comparison.Candidate;
import dev.stemma.bench.comparison.Race;
import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.report.ChartSeries;
import dev.stemma.bench.report.Machine;
import dev.stemma.bench.report.ReportRow;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.Sample;
import dev.stemma.bench.whole.ScratchFolder;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.Json;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.Tokenizer.Encoding;
import dev.stemma.transformer.task.Candidates;
import dev.stemma.transformer.task.MaskedLanguageModel;
import dev.stemma.transformer.task.QuestionAnswerer;
import dev.stemma.transformer.task.TaskModel;
import dev.stemma.transformer.task.TextClassifier;
import dev.stemma.transformer.task.TextPair;
import dev.stemma.transformer.task.ZeroShotClassifier;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three task models on one encoder with new heads, which both sides load from the same folders. */
public record TaskComparison(Settings settings, MeasurementOptions measurement) {
  private static final Duration DEADLINE = Duration.ofHours(1);
  private static final int WINDOW = 384;
  private static final int SENTENCES_OF_A_CONTEXT = 16;
  private static final Candidates TOPICS =
      Candidates.of(List.of("politics", "travel", "food", "work"));
  private static final List<String> JUDGEMENTS = List.of("contradiction", "entailment", "neutral");

  /** The one in fp32 is first. */
  private static final List<String> PEERS =
      List.of("ONNX Runtime fp32", "ONNX Runtime int8", "PyTorch bf16");

  /**
   * One model's work on so many texts.
   *
   * @param pieces what the peers get in place of the texts
   */
  private record Task<M extends TaskModel>(
      String name,
      Function<Device, TaskModel> create,
      BiFunction<Device, String, M> load,
      Function<M, List<?>> call,
      int texts,
      Stream<Encoding> pieces) {}

  /** Takes so many sentences, at even intervals. */
  public BenchReport run(int count) {
    if (settings.onGpu()) {
      throw new InvalidInputException("These peers run on the CPU alone. Drop --device.");
    }
    List<Sentence> all = Sample.of(settings.treebank()).sentences();
    List<Sentence> some =
        IntStream.range(0, count).mapToObj(i -> all.get(i * (all.size() / count))).toList();
    try (ScratchFolder scratch = new ScratchFolder();
        Python python = new Python(Python.script("peer_tasks.py"), settings.threads(), DEADLINE);
        Device wide = Device.open(settings.options().withPrecision(Precision.FP32));
        Device narrow = Device.open(settings.options().withPrecision(Precision.INT8))) {
      List<Candidate> candidates = new ArrayList<>();
      String version = "";
      for (Task<?> task : tasks(some)) {
        Path folder = write(task, wide, scratch.resolve(task.name()));
        candidates.add(ours(task, "fp32", wide, folder));
        candidates.add(ours(task, "int8", narrow, folder));
        for (String peer : PEERS) {
          var request =
              Json.object()
                  .put("task", task.name())
                  .put("folder", folder.toString())
                  .put("peer", peer);
          version = python.ask(request.put("seconds", 0)).path("version").asText();
          request.put("seconds", (double) measurement.round().toMillis() / 1000);
          candidates.add(
              new Candidate(
                  peer,
                  () -> task.texts() * python.ask(request).path("passesPerSecond").asDouble()));
        }
      }
      Race comparison = Race.run(candidates, "texts/s", settings, measurement);
      return new BenchReport(
          "Task models with " + settings.encoderName(),
          Machine.of(wide),
          comparison.results().stream()
              .gather(Gatherers.windowFixed(2 + PEERS.size()))
              .flatMap(TaskComparison::rows)
              .toList(),
          List.of(version + ".", comparison.peakNote()));
    } catch (Python.Unavailable e) {
      throw new InvalidInputException("The peers did not run: " + e.getMessage() + ".", e);
    }
  }

  private List<Task<?>> tasks(List<Sentence> sentences) {
    String encoder = settings.encoder();
    Checkpoint checkpoint = Checkpoint.open(encoder);
    checkpoint.config().require("model_type", "bert"); // The peer's graph is written for it.
    Tokenizer tokenizer = checkpoint.tokenizer();
    List<String> gaps = sentences.stream().map(TaskComparison::withGap).toList();
    List<List<String>> groups =
        sentences.stream()
            .map(SurfaceToken::text)
            .gather(Gatherers.windowFixed(SENTENCES_OF_A_CONTEXT))
            .toList();
    List<TextPair> questions =
        groups.stream()
            .map(group -> new TextPair("Who said this?", String.join(" ", group)))
            .toList();
    List<String> texts = groups.stream().flatMap(group -> group.stream().limit(4)).toList();
    return List.of(
        new Task<MaskedLanguageModel>(
            "fill",
            device -> MaskedLanguageModel.forTraining(device, encoder, 1),
            MaskedLanguageModel::load,
            model -> model.fillAll(gaps, 5),
            gaps.size(),
            gaps.stream().map(text -> tokenizer.encode(text, WINDOW))),
        new Task<QuestionAnswerer>(
            "answer",
            device -> QuestionAnswerer.forTraining(device, encoder, 1),
            QuestionAnswerer::load,
            model -> model.answer(questions),
            questions.size(),
            questions.stream()
                .flatMap(
                    q ->
                        tokenizer.encodeWindows(q.first(), q.second(), WINDOW, WINDOW / 3).stream())
                .map(Tokenizer.Pair::encoding)),
        new Task<ZeroShotClassifier>(
            "zero-shot",
            device -> TextClassifier.forTraining(device, encoder, JUDGEMENTS, 1),
            ZeroShotClassifier::load,
            model -> model.classify(texts, TOPICS),
            texts.size(),
            texts.stream()
                .flatMap(
                    text ->
                        TOPICS.labels().stream()
                            .map(
                                label ->
                                    tokenizer.encodePair(
                                        text, TOPICS.template().replace("{}", label), WINDOW)))));
  }

  private static String withGap(Sentence sentence) {
    List<String> forms = new ArrayList<>(sentence.forms());
    forms.set(forms.size() / 2, "[MASK]");
    return String.join(" ", forms);
  }

  private static Path write(Task<?> task, Device device, Path folder) {
    try (TaskModel created = task.create().apply(device)) {
      created.save(folder);
    }
    Json.write(
        folder.resolve("pieces.json"), new ObjectMapper().valueToTree(task.pieces().toList()));
    return folder;
  }

  /** The model is freed with its device. */
  private <M extends TaskModel> Candidate ours(
      Task<M> task, String precision, Device device, Path folder) {
    M model = task.load().apply(device, folder.toString());
    var brief = new MeasurementOptions(1, measurement.round(), measurement.warmUp().dividedBy(5));
    return Candidate.local(
        task.name() + ", Stemma " + precision, brief, () -> task.call().apply(model).size());
  }

  /** Of one task: fp32 against the peer's fp32, and int8 against the fastest peer. */
  private static Stream<ReportRow> rows(List<ChartSeries> rates) {
    ChartSeries fastest =
        Collections.max(
            rates.subList(2, rates.size()), Comparator.comparingDouble(ChartSeries::median));
    return Stream.of(
        ReportRow.versus(rates.get(0), rates.get(2)), ReportRow.versus(rates.get(1), fastest));
  }
}
