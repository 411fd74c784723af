package dev.stemma.train.internal;

import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.tensor.Device;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Owns a run's encoder, so that the checks before the run and the run itself share one load. */
final class EncoderCache implements AutoCloseable {
  private final Device device;
  private final EncoderOptions options;
  private Object source = "";
  private @Nullable Encoder encoder;

  EncoderCache(Device device, EncoderOptions options) {
    this.device = device;
    this.options = options;
  }

  Device device() {
    return device;
  }

  Encoder published(String nameOrFolder) {
    return get(nameOrFolder, () -> ModelFolder.loadEncoder(device, nameOrFolder, options));
  }

  /** From a model's files, which have been checked. */
  Encoder of(Path files) {
    return get(files, () -> ModelFolder.encoder(device, files, options));
  }

  /** Frees the encoder. The next use loads one again. */
  @Override
  public void close() {
    if (encoder != null) {
      encoder.close();
      encoder = null;
    }
  }

  private Encoder get(Object wanted, Supplier<Encoder> load) {
    if (encoder == null || !wanted.equals(source)) {
      close();
      encoder = load.get();
      source = wanted;
    }
    return encoder;
  }
}
