package dev.stemma.examples;

import dev.stemma.parser.Input;
import dev.stemma.tensor.Device;
import dev.stemma.train.Batches;
import dev.stemma.train.LabeledData;
import dev.stemma.train.Loss;
import dev.stemma.train.ProgressPrinter;
import dev.stemma.train.TrainingLoop;
import dev.stemma.transformer.task.TaggedWords;
import dev.stemma.transformer.task.TokenClassifier;
import java.nio.file.Path;
import java.util.List;

/** Fine-tunes a tagger on a file with a word and its tag on each line, saves it, and tests it. */
final class TrainTagger {
  public static void main(String[] arguments) {
    LabeledData<TaggedWords> train = LabeledData.words(Input.of(Path.of(arguments[1])));
    List<TaggedWords> test = train.readAlike(Input.of(Path.of(arguments[2])));
    Path folder = Path.of(arguments[3]);
    try (Device device = Device.open();
        TokenClassifier model =
            TokenClassifier.forTraining(device, arguments[0], train.labels(), 1)) {
      Loss<TaggedWords, ?> loss = Loss.of(model::loss, sentence -> sentence.words().size());
      TrainingLoop.of(device, Batches.shuffled(train.examples(), 16, 1), loss)
          .train(model.parameters(), 2e-4)
          .epochs(2)
          .build()
          .run(folder, new ProgressPrinter(System.err::println));
      model.save(folder.resolve("model"));
      System.out.printf("F1: %.2f%n", 100 * model.f1(test));
    }
  }
}
