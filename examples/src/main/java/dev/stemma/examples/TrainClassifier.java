package dev.stemma.examples;

import dev.stemma.parser.Input;
import dev.stemma.tensor.Device;
import dev.stemma.train.Batches;
import dev.stemma.train.LabeledData;
import dev.stemma.train.Loss;
import dev.stemma.train.ProgressPrinter;
import dev.stemma.train.TrainingLoop;
import dev.stemma.transformer.task.LabeledText;
import dev.stemma.transformer.task.TextClassifier;
import java.nio.file.Path;
import java.util.List;

/** Fine-tunes a classifier on a table of texts and labels, saves it, and tests it. */
final class TrainClassifier {
  public static void main(String[] arguments) {
    LabeledData<LabeledText> train = LabeledData.texts(Input.of(Path.of(arguments[1])));
    List<LabeledText> test = train.readAlike(Input.of(Path.of(arguments[2])));
    Path folder = Path.of(arguments[3]);
    try (Device device = Device.open();
        TextClassifier model =
            TextClassifier.forTraining(device, arguments[0], train.labels(), 1)) {
      TrainingLoop.of(device, Batches.shuffled(train.examples(), 16, 1), Loss.of(model::loss))
          .train(model.parameters(), 2e-4)
          .epochs(1)
          .build()
          .run(folder, new ProgressPrinter(System.err::println));
      model.save(folder.resolve("model"));
      System.out.printf("Accuracy: %.2f%n", 100 * model.accuracy(test));
    }
  }
}
