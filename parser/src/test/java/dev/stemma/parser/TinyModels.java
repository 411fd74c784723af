package dev.stemma.parser;

import dev.stemma.nn.Initializer;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.Labels;
import dev.stemma.parser.internal.model.ModelSettings;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.model.Pooling;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Parsers with random weights, on encoders whose pieces are the letters a to w, 19 at a time. */
public final class TinyModels {
  public static final Labels LABELS = new Labels(List.of("ROOT", "left", "right"), List.of("ROOT"));

  private TinyModels() {}

  public static Encoder encoder(Device device, String family) {
    Path folder = Path.of("../transformer/src/test/resources/encoders", family);
    return Encoder.load(device, folder, EncoderOptions.defaults());
  }

  public static ParserModel model(Device device, String family, Decoder decoder, long seed) {
    var settings =
        new ModelSettings(decoder, Pooling.MEAN, 7, 5, 0.3f, TreeAlgorithm.MST, LABELS, null, null);
    ParserModel model = new ParserModel(device, encoder(device, family), settings);
    model.heads().initialize(seed);
    RandomGenerator random = new SplittableRandom(seed);
    for (Tensor value : model.heads().valuesByName().values()) {
      value.set(Initializer.normal(0.3).sample(value.rows(), value.columns(), random));
    }
    return model;
  }

  public static Sentence sentence(String words) {
    return Sentence.of(List.of(words.split(" ", -1)));
  }

  /** Words of one to three pieces. */
  public static Sentence randomSentence(RandomGenerator random, int length) {
    Supplier<String> word =
        () ->
            random
                .ints(1 + random.nextInt(3), 'a', 'x')
                .mapToObj(Character::toString)
                .collect(Collectors.joining(" "));
    return Sentence.of(Stream.generate(word).limit(length).toList());
  }
}
