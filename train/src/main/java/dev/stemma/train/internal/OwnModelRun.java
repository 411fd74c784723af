package dev.stemma.train.internal;

import dev.stemma.nn.Optimizer;
import dev.stemma.nn.OptimizerSettings;
import dev.stemma.nn.ParameterGroup;
import dev.stemma.nn.Parameters;
import dev.stemma.nn.Schedule;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.tensor.internal.files.Records;
import dev.stemma.tensor.spi.Autocast;
import dev.stemma.train.Batches;
import dev.stemma.train.Loss;
import dev.stemma.train.Phase;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.Checkpoint.Position;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.DoubleSupplier;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** A user's model in the loop. Its files are its parameters' values, and nothing of its shape. */
public record OwnModelRun<T>(
    Device device,
    Batches<T> batches,
    Loss<T, ?> loss,
    OptimizerSettings rates,
    LongFunction<Schedule> schedule,
    BiFunction<Device, OptimizerSettings, Optimizer> optimizer,
    int mostEpochs,
    long mostSteps,
    int passSize,
    long seed,
    SequencedMap<String, DoubleSupplier> scores,
    Map<String, String> ownSettings) {
  private static final String WEIGHTS = "weights.safetensors";

  public void run(Destination out, TrainingListener listener) {
    RunPrecision.requireTrainable(device);
    boolean needed = RunFolder.needsRun(out);
    Epochs<T> epochs = Epochs.count(batches, mostEpochs, mostSteps);
    LongSummaryStatistics terms = termsOfExamples(epochs.steps().getFirst());
    OptimizerSettings scheduled = rates.withSchedule(schedule.apply(epochs.total()));
    Map<String, String> settings = describe(epochs, terms, scheduled.schedule());
    if (needed) {
      try (TrainStep<T, ?> step =
              new TrainStep<>(
                  device, ProcessGroup.world(), loss, scheduled, optimizer, seed, passSize);
          RunFolder folder = RunFolder.claim(out, settings)) {
        var start = epochs.start(Phase.TRAIN, Set.of(), terms.getCount(), terms.getSum());
        Cancellation.whenInterrupted(() -> train(step, epochs, start, folder, settings, listener));
      }
    } else {
      Path record = out.folder().resolve(Provenance.FILE);
      RunFolder.requireSame(
          out.folder(), Records.read(record, Provenance.class).settings(), settings);
    }
    read(AtomicFolder.open(out.folder()));
  }

  private void train(
      TrainStep<T, ?> step,
      Epochs<T> epochs,
      TrainingListener.Start start,
      RunFolder folder,
      Map<String, String> settings,
      TrainingListener listener) {
    Position from = Position.START;
    if (folder.checkpoint().exists()) {
      Path saved = folder.checkpoint().open();
      from = Checkpoint.position(saved);
      read(saved);
      Checkpoint.restore(saved, from, step.optimizer(), epochs.total());
    }
    Supplier<Provenance> provenance = () -> new Provenance(settings, null, null, 0);
    try (Autocast _ = RunPrecision.begin(device, folder);
        var writer = RunWriter.open(folder, from, step, this::write, provenance, listener)) {
      new EpochLoop<>(step, epochs, this::score, writer, listener).run(start, from.steps());
    }
    Ranks.onFirst(
        () -> {
          folder.drawCurves();
          folder.finish();
        });
  }

  private LongSummaryStatistics termsOfExamples(long steps) {
    LongSummaryStatistics terms = new LongSummaryStatistics();
    long[] seen = {0};
    batches.forEach(
        0,
        batch -> {
          batch.forEach(example -> terms.accept(loss.terms(example)));
          return ++seen[0] < steps;
        });
    return terms;
  }

  /** Examples and a schedule are the user's objects, so they are told apart by some measures. */
  private Map<String, String> describe(
      Epochs<T> epochs, LongSummaryStatistics terms, Schedule factors) {
    Map<String, String> all = new TreeMap<>();
    all.put("batches", "%d examples of %d terms".formatted(terms.getCount(), terms.getSum()));
    all.put("epochs", "%d, of %d steps in all".formatted(epochs.steps().size(), epochs.total()));
    all.put("rates", rates.groups().stream().map(ParameterGroup::rate).toList().toString());
    all.put(
        "schedule",
        LongStream.of(0, 1, 4, 8, 15)
            .mapToObj(sixteenth -> (float) factors.factor(epochs.total() * sixteenth / 16))
            .toList()
            .toString());
    all.put("clip-norm", Spelling.of(rates.clipNorm()));
    all.put("weight-decay", Spelling.of(rates.weightDecay()));
    all.put("seed", Long.toString(seed));
    all.put("score", scores.isEmpty() ? "none" : scores.firstEntry().getKey());
    ownSettings.forEach((name, value) -> all.merge(name, value, (a, b) -> a + "; " + b));
    return all;
  }

  private SequencedMap<String, Double> score() {
    SequencedMap<String, Double> values = new LinkedHashMap<>();
    scores.forEach((name, score) -> values.put(name, score.getAsDouble()));
    return values;
  }

  private void write(Path files) {
    Safetensors.write(files.resolve(WEIGHTS), weights());
  }

  private void read(Path files) {
    try (NamedTensors saved = Safetensors.open(files.resolve(WEIGHTS))) {
      Map<String, Tensor> weights = weights();
      if (!weights.keySet().equals(Set.copyOf(saved.names()))) {
        throw new InvalidInputException(
            saved.origin() + ": these are another model's weights. Give `run` another folder.");
      }
      weights.forEach(saved::read);
    }
  }

  /** Under names such as {@code 0.layer.weight}, where 0 counts the sets of parameters. */
  private Map<String, Tensor> weights() {
    Map<String, Tensor> all = new LinkedHashMap<>();
    List<Parameters> sets = TrainStep.parametersOf(rates);
    for (int i = 0; i < sets.size(); i++) {
      String prefix = i + ".";
      sets.get(i).valuesByName().forEach((name, value) -> all.put(prefix + name, value));
    }
    return all;
  }
}
