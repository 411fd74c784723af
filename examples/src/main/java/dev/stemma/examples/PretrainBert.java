package dev.stemma.examples;

import dev.stemma.parser.Input;
import dev.stemma.tensor.Device;
import dev.stemma.train.Batches;
import dev.stemma.train.Loss;
import dev.stemma.train.ProgressPrinter;
import dev.stemma.train.TrainingLoop;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.task.MaskedLanguageModel;
import dev.stemma.transformer.task.MaskedText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Pretrains a tiny BERT from nothing but a file of text, with a sentence or more on each line. */
final class PretrainBert {
  private static final Pattern WORD = Pattern.compile("(?U)[\\p{L}\\p{M}\\p{N}]+|\\S");
  private static final int WORDS = 4_000;

  public static void main(String[] arguments) throws IOException {
    List<String> lines = new ArrayList<>();
    Input.of(Path.of(arguments[0])).forEachText((_, text) -> lines.add(text), () -> {});
    List<String> dev = lines.subList(0, lines.size() / 50);
    List<String> train = lines.subList(dev.size(), lines.size());
    Path folder = Path.of(arguments[2]);

    // A checkpoint with no weights: a configuration and a tokenizer.
    Path blank = Files.createDirectories(folder.resolve("blank"));
    List<String> vocabulary = vocabulary(train);
    Files.write(blank.resolve("vocab.txt"), vocabulary, StandardOpenOption.CREATE_NEW);
    Files.writeString(blank.resolve("config.json"), config(vocabulary.size()));
    Files.writeString(blank.resolve("tokenizer_config.json"), "{\"strip_accents\": false}");

    EncoderOptions random = EncoderOptions.defaults().withRandomWeights(1);
    try (Device device = Device.open();
        var model = MaskedLanguageModel.forTraining(device, blank.toString(), 1, random)) {
      Batches<MaskedText> batches = // Each epoch hides other words.
          (epoch, taker) ->
              Batches.shuffled(mask(model, train, epoch), 32, 1).forEach(epoch, taker);
      TrainingLoop.of(device, batches, Loss.of(model::loss, MaskedText::count))
          .train(model.parameters(), 1e-3)
          .maxSteps(Integer.parseInt(arguments[1]))
          .build()
          .run(folder, new ProgressPrinter(System.err::println));
      model.save(folder.resolve("model"));
      System.out.printf(
          "Hidden words guessed: %.1f%%%n", 100 * model.accuracy(mask(model, dev, 0)));
    }
  }

  private static String config(int vocabulary) {
    return """
    {"model_type": "bert", "vocab_size": %s, "max_position_embeddings": 64, "hidden_size": 128,
     "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 512}
    """
        .formatted(vocabulary);
  }

  /** BERT's special pieces, and the commonest words. Any other is unknown, and is never hidden. */
  private static List<String> vocabulary(List<String> lines) {
    Map<String, Long> counts =
        lines.stream()
            .flatMap(line -> WORD.matcher(line.toLowerCase(Locale.ROOT)).results())
            .collect(
                Collectors.groupingBy(MatchResult::group, TreeMap::new, Collectors.counting()));
    return Stream.concat(
            Stream.of("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"),
            counts.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .limit(WORDS)
                .map(Map.Entry::getKey))
        .toList();
  }

  private static List<MaskedText> mask(MaskedLanguageModel model, List<String> lines, long epoch) {
    return IntStream.range(0, lines.size())
        .mapToObj(i -> model.mask(lines.get(i), epoch * lines.size() + i))
        .flatMap(List::stream)
        .toList();
  }
}
