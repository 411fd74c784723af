package dev.stemma.checks;

import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.Training;
import dev.stemma.train.TrainingListener;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;

/** A program that uses the library in every way that starts threads, and prints nothing itself. */
final class Host {
  private Host() {}

  /** Takes a model's folder, a folder to train in, and the device that it should get. */
  public static void main(String[] arguments) throws InterruptedException {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    DeviceOptions options = DeviceOptions.defaults().withName("cpu").withThreads(3);
    try (Device device = Device.open(options)) {
      require(device.name().equals(arguments[2]), "The device is " + device.name());
    }
    parse(Path.of(arguments[0]), options.withName("auto"));
    trainAndCancel(Path.of(arguments[1]), options);
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      // A pool counts as closed a moment before its last thread has ended.
      require(before.contains(thread) || thread.join(Duration.ofSeconds(10)), "Left: " + thread);
    }
  }

  private static void parse(Path model, DeviceOptions options) {
    try (Parser parser = Parser.load(model, options);
        Stream<Sentence> halfRead = parser.parse(Path.of(StandIns.TREEBANK))) {
      require(parser.parse("It rained.").getFirst().words().getFirst().head() >= 0, "No parse");
      require(halfRead.findFirst().isPresent(), "No sentence");
    }
    try {
      Parser.load(model.resolve("missing"), options).close();
      throw new AssertionError("A missing model was loaded");
    } catch (InvalidInputException _) {
      // Its device must have been closed all the same.
    }
  }

  private static void trainAndCancel(Path folder, DeviceOptions options) {
    TrainingListener listener =
        new TrainingListener() {
          private long steps;

          @Override
          public void stepped(Progress progress) {
            steps = progress.step();
          }

          @Override
          public boolean isCancelled() {
            return steps == 2;
          }
        };
    Path trees = Path.of(StandIns.TREEBANK);
    try {
      Training.fromEncoder(StandIns.ENCODER)
          .allowUnknownWords()
          .data(trees)
          .dev(trees)
          .tasks(Task.TREE)
          .device(options)
          .build()
          .run(folder, listener);
      throw new AssertionError("The training went on");
    } catch (CancellationException _) {
      // As asked.
    }
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new AssertionError(otherwise);
    }
  }
}
