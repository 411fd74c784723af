package dev.stemma.examples;

import dev.stemma.tensor.Device;
import dev.stemma.train.Batches;
import dev.stemma.train.Loss;
import dev.stemma.train.ProgressPrinter;
import dev.stemma.train.TrainingLoop;
import dev.stemma.transformer.task.LabeledText;
import dev.stemma.transformer.task.TextClassifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Fine-tunes a classifier on lines of "text TAB label", saves it, and tests it. */
final class TrainClassifier {
  public static void main(String[] arguments) throws IOException {
    List<LabeledText> train = read(Path.of(arguments[1]));
    List<LabeledText> test = read(Path.of(arguments[2]));
    Path folder = Path.of(arguments[3]);
    List<String> labels = train.stream().map(LabeledText::label).distinct().sorted().toList();
    try (Device device = Device.open();
        TextClassifier model = TextClassifier.forTraining(device, arguments[0], labels, 1)) {
      TrainingLoop.of(device, Batches.shuffled(train, 16, 1), Loss.of(model::loss))
          .train(model.parameters(), 2e-4)
          .epochs(1)
          .build()
          .run(folder, new ProgressPrinter(System.err::println));
      model.save(folder.resolve("model"));
      System.out.printf("Accuracy: %.2f%n", 100 * model.accuracy(test));
    }
  }

  static List<LabeledText> read(Path file) throws IOException {
    return Files.readAllLines(file).stream()
        .filter(line -> !line.isBlank())
        .map(line -> line.split("\t", -1))
        .map(columns -> new LabeledText(columns[0], columns[1]))
        .toList();
  }
}
