package dev.stemma.train.internal;

import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.score.Metric;
import dev.stemma.parser.score.Scorer;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.train.Toy;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.loop.Destination;
import dev.stemma.train.internal.loop.Destination.Mode;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A device, toy data, and ways to train on them. */
abstract class TrainingFixture {
  static final TrainingListener SILENT = new TrainingListener() {};

  @TempDir Path temp;
  final Device device = Device.open(DeviceOptions.defaults().withName("cpu"));
  Path train;
  Path dev;
  Path out;

  static final class Stop extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  @BeforeEach
  void writeData() {
    train = Toy.treebank(temp.resolve("train.conllu"), 40, 1);
    dev = Toy.treebank(temp.resolve("dev.conllu"), 20, 2);
    out = temp.resolve("model");
  }

  @AfterEach
  void closeDevice() {
    device.close();
  }

  /** About four steps an epoch. */
  TrainingJob job(Decoder decoder, Map<Hyperparameter, Double> overrides) {
    Map<Hyperparameter, Double> all =
        new HashMap<>(Map.of(Hyperparameter.BATCH_WORDS, 60.0, Hyperparameter.EPOCHS, 3.0));
    all.putAll(overrides);
    return new TrainingJob(
        Toy.ENCODER,
        List.of(train),
        List.of(dev),
        null,
        new TrainingConfig(Recipe.DEFAULT, decoder, Set.of(), 1, all));
  }

  TrainingJob job() {
    return job(Decoder.BILINEAR, Map.of());
  }

  boolean train(TrainingJob job, Mode mode, TrainingListener listener) {
    return new Trainer(device, listener).train(job, new Destination(out, mode, 2));
  }

  /** The device, with something done before each call of one operation. */
  Device interfering(String operation, Consumer<Object[]> before) {
    return interfering(device, operation, before);
  }

  Device interfering(Device device, String operation, Consumer<Object[]> before) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals(operation)) {
            before.accept(arguments);
          }
          if (method.getReturnType() == Scope.class) {
            return InvocationHandler.invokeDefault(proxy, method, arguments);
          }
          Object result = method.invoke(device, arguments);
          return result instanceof Backend other ? interfering(other, operation, before) : result;
        };
    return (Device)
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {Backend.class}, handler);
  }

  /** Ends a run after so many steps. */
  static TrainingListener stopAt(int steps) {
    return new TrainingListener() {
      private int taken;

      @Override
      public void stepped(Progress progress) {
        if (++taken == steps) {
          throw new Stop();
        }
      }
    };
  }

  /** All of a finished run but its timings. */
  static String contents(Path model) throws IOException {
    ModelFolder.open(model);
    return Disk.list(model).stream().map(Path::getFileName).toList()
        + Files.readString(model.resolve("stemma.json"))
        + Files.readString(model.resolve("metrics.jsonl"))
            .replaceAll("\"words_per_second\":\\d+", "");
  }

  Map<String, float[]> weights(Path folder) {
    try (ParserModel model = ModelFolder.load(device, folder)) {
      return weights(model);
    }
  }

  static Map<String, float[]> weights(ParserModel model) {
    Map<String, float[]> weights = new TreeMap<>();
    Stream.of(model.encoder().parameters(), model.heads())
        .forEach(part -> part.valuesByName().forEach((name, w) -> weights.put(name, w.toArray())));
    return weights;
  }

  double las(Path model) {
    List<Sentence> gold = Treebanks.read(List.of(dev), null);
    // In the arithmetic that a run's own scores have.
    DeviceOptions.Precision trained =
        Backend.of(device).withArithmetic(DeviceOptions.Precision.AUTO).arithmetic();
    try (Parser parser =
        Parser.load(model, DeviceOptions.defaults().withName("cpu").withPrecision(trained))) {
      return Scorer.score(gold, parser.parseAll(gold), Scorer.Options.OFFICIAL).f1(Metric.LAS);
    }
  }
}
