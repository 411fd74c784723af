package dev.stemma.examples;

import dev.stemma.tensor.Device;
import dev.stemma.train.Batches;
import dev.stemma.train.Loss;
import dev.stemma.train.ProgressPrinter;
import dev.stemma.train.TrainingLoop;
import dev.stemma.transformer.task.TaggedWords;
import dev.stemma.transformer.task.TokenClassifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Fine-tunes a tagger on sentences of "number TAB word TAB tag" lines, saves it, and tests it. */
final class TrainTagger {
  public static void main(String[] arguments) throws IOException {
    List<TaggedWords> train = read(Path.of(arguments[1]));
    List<TaggedWords> test = read(Path.of(arguments[2]));
    Path folder = Path.of(arguments[3]);
    List<String> tags = train.stream().flatMap(s -> s.tags().stream()).distinct().sorted().toList();
    try (Device device = Device.open();
        TokenClassifier model = TokenClassifier.forTraining(device, arguments[0], tags, 1)) {
      Loss<TaggedWords, ?> loss = Loss.of(model::loss, sentence -> sentence.words().size());
      TrainingLoop.of(device, Batches.shuffled(train, 16, 1), loss)
          .train(model.parameters(), 2e-4)
          .epochs(2)
          .build()
          .run(folder, new ProgressPrinter(System.err::println));
      model.save(folder.resolve("model"));
      System.out.printf("F1: %.2f%n", 100 * model.f1(test));
    }
  }

  static List<TaggedWords> read(Path file) throws IOException {
    return Stream.of(Files.readString(file).replace("\r", "").strip().split("\n{2,}"))
        .map(sentence -> new TaggedWords(column(sentence, 1), column(sentence, 2)))
        .toList();
  }

  static List<String> column(String sentence, int n) {
    return sentence.lines().filter(s -> !s.startsWith("#")).map(s -> s.split("\t", -1)[n]).toList();
  }
}
