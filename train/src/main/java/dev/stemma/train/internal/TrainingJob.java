package dev.stemma.train.internal;

import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A model to train.
 *
 * @param encoder a name on the hub, or a folder
 * @param dev none to keep the last weights instead of the best
 * @param dictionaries words for the lexicon, besides the training data's
 * @param encoding of all the files; UTF-8 if absent
 */
public record TrainingJob(
    String encoder,
    List<Path> train,
    List<Path> dev,
    List<Path> dictionaries,
    @Nullable Charset encoding,
    TrainingConfig config) {
  public TrainingJob {
    train = List.copyOf(train);
    dev = List.copyOf(dev);
    dictionaries = List.copyOf(dictionaries);
  }

  public TrainingJob(
      String encoder,
      List<Path> train,
      List<Path> dev,
      @Nullable Charset encoding,
      TrainingConfig config) {
    this(encoder, train, dev, List.of(), encoding, config);
  }

  TrainingJob withEncoder(String other) {
    return new TrainingJob(other, train, dev, dictionaries, encoding, config);
  }
}
