package dev.stemma.bench.table;

import dev.stemma.autograd.Step;
import dev.stemma.bench.race.Peer;
import dev.stemma.bench.race.Peers;
import dev.stemma.bench.race.Table;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.Sample;
import dev.stemma.nn.AdamW;
import dev.stemma.nn.Lora;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.task.Candidates;
import dev.stemma.transformer.task.LabeledText;
import dev.stemma.transformer.task.MaskedLanguageModel;
import dev.stemma.transformer.task.QuestionAnswerer;
import dev.stemma.transformer.task.TaskModel;
import dev.stemma.transformer.task.TextClassifier;
import dev.stemma.transformer.task.TextEmbedder;
import dev.stemma.transformer.task.TextPair;
import dev.stemma.transformer.task.TokenClassifier;
import dev.stemma.transformer.task.ZeroShotClassifier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The task models on an encoder, with new heads. Stemma goes from strings to results. */
final class TaskRows {
  private static final EncoderOptions LONG = EncoderOptions.defaults().withMaxPieces(Texts.LONGEST);
  private static final List<String> CLASSES = List.of("O", "B-PER");
  private static final String QUESTION = "Who said this?";
  private static final Candidates TOPICS = Candidates.of(List.of("politics", "travel", "food"));
  private static final int CALIBRATION_TEXTS = 32;

  private final Table table;
  private final Settings settings;
  private final Sample sample;
  private final String encoder;
  private final Tokenizer tokenizer;
  private final int batches;

  TaskRows(Table table, Sample sample, String name) {
    this.table = table;
    this.sample = sample;
    settings = table.settings();
    Checkpoint checkpoint = Subjects.fetched(name);
    encoder = checkpoint.folder().toString();
    tokenizer = checkpoint.tokenizer();
    batches = settings.onGpu() ? 20 : Subjects.isSmall(checkpoint) ? 16 : 4;
  }

  void embed(boolean allInputs) {
    List<Texts> inputs = new ArrayList<>(inputs(batches, 0).subList(0, allInputs ? 3 : 1));
    inputs.add(1, Texts.oneByOne(sample, 2 * batches + 16));
    embed(inputs, Engines.inference(settings), table.measurement());
  }

  void embedAsFamily() {
    embed(inputs(batches, 0), Engines.fastest(settings), table.measurement().shortened(2));
  }

  private void embed(List<Texts> inputs, List<Peer> peers, MeasurementOptions measurement) {
    TextEmbedder model = TextEmbedder.load(narrow(), encoder, LONG);
    TextEmbedder exact = TextEmbedder.load(table.device(Precision.FP32), encoder, LONG);
    measurement.warm(pass(Texts.SHORT, model::embed)); // The JIT compiler needs thousands of calls.
    for (Texts texts : inputs) {
      float[][] expected = exact.embed(texts.batches().getFirst());
      String agreement = Peers.agreement(expected, model.embed(texts.batches().getFirst()));
      var rivals = table.rivals(peers, job("embed", texts, List::of), expected);
      table.race(
          texts.name() + agreement,
          texts.all().size(),
          texts.unit(),
          table.ours(pass(texts, model::embed)),
          rivals);
    }
  }

  void classify() {
    String folder = saved(device -> TextClassifier.forTraining(device, encoder, CLASSES, 1));
    race("", TextClassifier.load(narrow(), folder, LONG)::classify, List::of);
  }

  void tag() {
    String folder = saved(device -> TokenClassifier.forTraining(device, encoder, CLASSES, 1));
    race("", TokenClassifier.load(narrow(), folder, LONG)::entities, List::of);
  }

  void answer() {
    String folder = saved(device -> QuestionAnswerer.forTraining(device, encoder, 1));
    QuestionAnswerer model = QuestionAnswerer.load(narrow(), folder, LONG);
    race(
        "",
        texts -> model.answer(texts.stream().map(text -> new TextPair(QUESTION, text)).toList()),
        text -> List.of(List.of(QUESTION, text)));
  }

  void zeroShot() {
    List<String> judgements = List.of("contradiction", "entailment", "neutral");
    String folder = saved(device -> TextClassifier.forTraining(device, encoder, judgements, 1));
    ZeroShotClassifier model = ZeroShotClassifier.load(narrow(), folder, LONG);
    race(
        "",
        texts -> model.classify(texts, TOPICS),
        text ->
            TOPICS.labels().stream()
                .map(label -> List.of(text, TOPICS.template().replace("{}", label)))
                .toList());
  }

  void fill() {
    String folder = saved(device -> MaskedLanguageModel.forTraining(device, encoder, 1));
    MaskedLanguageModel model = MaskedLanguageModel.load(narrow(), folder, LONG);
    Function<String, String> withGap = text -> model.maskToken() + " " + text;
    race(
        "fill",
        texts -> model.fillAll(texts.stream().map(withGap).toList(), 5),
        withGap.andThen(List::of));
  }

  /** Steps of a classifier, whole or through adapters on its queries and values. */
  void finetune(boolean lora) {
    Device device = table.device(settings.precision());
    TextClassifier model = TextClassifier.forTraining(device, encoder, CLASSES, 1, LONG);
    if (lora) {
      Lora.attach(
          model.parameters(), name -> name.matches(".*\\.(query|value)\\.weight"), 8, 16, 1);
    }
    AdamW optimizer = AdamW.builder().train(model.parameters(), 5e-5).clipNorm(5).build(device);
    var lastNorm = new AtomicReference<DoubleSupplier>(() -> 0);
    AtomicLong steps = new AtomicLong();
    Consumer<List<String>> learn =
        texts -> {
          List<LabeledText> examples =
              IntStream.range(0, texts.size())
                  .mapToObj(i -> new LabeledText(texts.get(i), CLASSES.get(i % 2)))
                  .toList();
          try (Step step =
              Step.training(device, 1, steps.getAndIncrement())
                  .withArithmetic(settings.precision())) {
            step.backward(model.loss(step, examples));
          }
          // As the training loop does, it waits only for the step before.
          var _ = lastNorm.getAndSet(optimizer.updateLater()).getAsDouble();
        };
    Texts documents = Texts.documents(sample, tokenizer, settings, 0);
    List<String> half = documents.all().subList(0, Math.ceilDiv(documents.all().size(), 2));
    for (Texts texts :
        List.of(
            Texts.sentences(sample, tokenizer, settings.onGpu() ? 20 : 2, settings.batchWords()),
            new Texts(documents.name(), documents.unit(), List.of(half), true))) {
      Runnable pass =
          () -> {
            texts.batches().forEach(learn);
            Backend.of(device).synchronize();
          };
      var job =
          Map.of(
              "task",
              "finetune",
              "name",
              lora ? "lora" : "",
              "encoder",
              encoder,
              "batches",
              texts.batches());
      texts.race(table, table.ours(pass), table.rivals(Engines.training(settings), job));
    }
  }

  /**
   * Races a task whose peers stop at the encoder's states, or for "fill" at the likeliest pieces.
   *
   * @param sequences the texts, or pairs of texts, that the encoder reads for one text
   */
  private void race(String head, Consumer<List<String>> call, Function<String, List<?>> sequences) {
    List<?> ofOnePiece = sequences.apply("a");
    int more = ofOnePiece.stream().mapToInt(this::pieces).max().orElseThrow() - pieces("a");
    List<Peer> peers =
        Engines.fastest(settings).stream()
            .filter(peer -> head.isEmpty() || peer.runtime().equals("onnx"))
            .toList();
    for (Texts texts : inputs(Math.max(2, batches / 2 / ofOnePiece.size()), more)) {
      texts.race(
          table, table.ours(pass(texts, call)), table.rivals(peers, job(head, texts, sequences)));
    }
  }

  private int pieces(Object sequence) {
    return sequence instanceof List<?> pair
        ? tokenizer
            .encodePair(pair.get(0).toString(), pair.get(1).toString(), Texts.LONGEST)
            .ids()
            .length
        : tokenizer.encode(sequence.toString()).length;
  }

  private List<Texts> inputs(int count, int morePieces) {
    return List.of(
        Texts.sentences(sample, tokenizer, count, settings.batchWords()),
        Texts.documents(sample, tokenizer, settings, morePieces),
        Texts.SHORT);
  }

  /** Stemma gets the texts in no order. */
  private static Runnable pass(Texts texts, Consumer<List<String>> call) {
    List<String> all = new ArrayList<>(texts.all());
    Collections.shuffle(all, new Random(1));
    return texts.inTurn() ? () -> texts.batches().forEach(call) : () -> call.accept(all);
  }

  private Map<String, ?> job(String name, Texts texts, Function<String, List<?>> sequences) {
    List<List<Object>> read =
        texts.batches().stream()
            .map(batch -> batch.stream().<Object>flatMap(t -> sequences.apply(t).stream()).toList())
            .toList();
    List<String> examples = Texts.oneByOne(sample, CALIBRATION_TEXTS).all();
    return Map.of(
        "task", "encode",
        "name", name,
        "encoder", encoder,
        "batches", read,
        "in_turn", texts.inTurn(),
        "examples", examples);
  }

  private Device narrow() {
    return table.device(Engines.narrow(settings));
  }

  private String saved(Function<Device, TaskModel> create) {
    Path folder = table.scratch().resolve("model");
    try (Device device = settings.open();
        TaskModel model = create.apply(device)) {
      model.save(folder);
    }
    return folder.toString();
  }
}
