package dev.stemma.train.internal;

import dev.stemma.parser.internal.model.ModelSettings;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.train.internal.data.Survey;
import dev.stemma.transformer.Encoder;
import java.nio.file.Path;

/** Where a stage's first weights come from. */
sealed interface Origin {
  /** A model that is ready for its first step. */
  ParserModel model(Device device, Method method, Survey data);

  /** Where it reads, if that is a folder, which a run must then not overwrite. */
  Path folder();

  /** An encoder's name on the hub, or its folder. */
  record Published(String encoder) implements Origin {
    @Override
    public ParserModel model(Device device, Method method, Survey data) {
      return withFreshHeads(
          device,
          ModelFolder.loadEncoder(device, encoder, method.encoderOptions()),
          method.model(data),
          method.seed());
    }

    @Override
    public Path folder() {
      return Path.of(encoder);
    }
  }

  /** The model that stage one left. */
  record StageOne(Path folder, Transfer transfer) implements Origin {
    @Override
    public ParserModel model(Device device, Method method, Survey data) {
      return transfer == Transfer.ALL
          ? new Trained(folder).model(device, method, data)
          : new Published(ModelFolder.open(folder).toString()).model(device, method, data);
    }
  }

  /** A finished model, whose shape stays whatever the recipe's is. */
  record Trained(Path folder) implements Origin {
    @Override
    public ParserModel model(Device device, Method method, Survey data) {
      Path files = ModelFolder.open(folder);
      if (!ModelFolder.hasParser(files)) {
        throw new InvalidInputException(
            folder
                + ": this is a segmenter alone. Pass --tasks segment, or start from an --encoder.");
      }
      ModelSettings old = ModelFolder.settings(files);
      ModelSettings settings =
          old.withOutputsOf(method.model(data), (float) method.get(Knob.DROPOUT, old.dropout()));
      ParserModel model =
          withFreshHeads(
              device,
              Encoder.load(device, files, method.encoderOptions()),
              settings,
              method.seed());
      try (NamedTensors weights = ModelFolder.heads(files)) {
        HeadTransfer.copy(old, weights, model);
        return model;
      } catch (RuntimeException e) {
        model.close();
        throw e;
      }
    }
  }

  private static ParserModel withFreshHeads(
      Device device, Encoder encoder, ModelSettings settings, long seed) {
    try {
      ParserModel model = new ParserModel(device, encoder, settings);
      model.heads().initialize(seed);
      return model;
    } catch (RuntimeException e) {
      encoder.close();
      throw e;
    }
  }
}
