package dev.stemma.bench.studies;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stemma.bench.suites.MeasurementOptions;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.Parsing;
import dev.stemma.bench.whole.Sample;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.Labels;
import dev.stemma.tensor.Device;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.Hyperparameter;
import dev.stemma.train.internal.Recipe;
import dev.stemma.train.internal.Trainer;
import dev.stemma.train.internal.TrainingConfig;
import dev.stemma.train.internal.TrainingJob;
import dev.stemma.train.internal.loop.Destination;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The other side of a {@link Probe}. It must run with no JVM flag too. */
final class ProbeMain {
  /** As many as a UD treebank has. Reading one for them would add to the memory. */
  private static final Labels LABELS =
      new Labels(IntStream.range(0, 50).mapToObj(i -> "label" + i).toList(), List.of("label0"));

  private static final int CHECKPOINT_STEPS = 2;

  private ProbeMain() {}

  public static void main(String[] arguments) throws IOException {
    ObjectMapper json = new ObjectMapper();
    Probe.Task task = json.readValue(arguments[0], Probe.Task.class);
    try (Device device = Device.open(task.settings().options())) {
      Probe probe = task.training() ? train(device, task) : parse(device, task);
      System.out.println(json.writeValueAsString(probe));
    }
  }

  private static Probe parse(Device device, Probe.Task task) throws IOException {
    Parsing parsing = new Parsing(device, task.settings().encoder(), LABELS);
    new MeasurementOptions(0, Duration.ZERO, Duration.ofMillis(task.warmUpMillis()))
        .warm(() -> parsing.fileToFile(task.other()));
    long start = System.nanoTime();
    return finish(parsing.fileToFile(task.input()), start);
  }

  private static Probe train(Device device, Probe.Task task) throws IOException {
    Settings settings = task.settings();
    var overrides =
        Map.of(
            Hyperparameter.EPOCHS, 1.0, Hyperparameter.BATCH_WORDS, (double) settings.batchWords());
    TrainingConfig method =
        new TrainingConfig(
            Recipe.DEFAULT,
            Decoder.BIAFFINE,
            Set.of(Task.TREE),
            TrainingConfig.DEFAULT_SEED,
            overrides);
    List<Path> files = List.of(task.input());
    int words = Sample.words(Sample.of(task.input()).sentences());
    long start = System.nanoTime();
    new Trainer(device, new TrainingListener() {})
        .train(
            new TrainingJob(settings.encoder(), files, files, null, method),
            new Destination(task.other(), Destination.Mode.CREATE, CHECKPOINT_STEPS));
    return finish(words, start);
  }

  private static Probe finish(long words, long start) {
    double seconds = (double) (System.nanoTime() - start) / 1e9;
    long self = ProcessHandle.current().pid();
    return new Probe((double) words, seconds, ResidentMemory.peak(self), ResidentMemory.now(self));
  }
}
