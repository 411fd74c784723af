package dev.stemma.bench.whole;

import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.Labels;
import dev.stemma.parser.internal.model.ModelSettings;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.model.Pooling;
import dev.stemma.tensor.Device;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;

/** Makes the parser that is timed: the default recipe's, with heads that have not been trained. */
public final class Models {
  private Models() {}

  public static ParserModel untrained(Device device, String encoder, Labels labels) {
    return untrained(device, encoder, EncoderOptions.defaults(), labels);
  }

  public static ParserModel untrained(
      Device device, String encoder, EncoderOptions options, Labels labels) {
    ModelSettings settings =
        new ModelSettings(
            Decoder.BIAFFINE, Pooling.MEAN, 500, 100, 0.33f, TreeAlgorithm.MST, labels, null, null);
    ParserModel model = new ParserModel(device, Encoder.load(device, encoder, options), settings);
    model.heads().initialize(1);
    return model;
  }
}
