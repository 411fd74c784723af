package dev.stemma.parser.internal.store;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.internal.storage.EightBitWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Copies a model with its weights in 8 bits. */
public final class Quantizer {
  private Quantizer() {}

  public static void copy(Device device, Path model, Path target) {
    Path files = ModelFolder.open(model);
    try {
      if (Files.exists(target) && (!Files.isDirectory(target) || !Disk.list(target).isEmpty())) {
        throw new InvalidInputException(
            target + ": this is not an empty folder. Choose another `out`.");
      }
    } catch (IOException e) {
      throw Disk.cannotWrite(target, e);
    }
    SealedFolder.replace(
        target,
        folder -> {
          for (String name : Manifest.read(files).sha256().keySet()) {
            if (name.endsWith(".safetensors")) {
              try (NamedTensors weights = Safetensors.open(files.resolve(name));
                  Scope scope = device.scope()) {
                EightBitWriter.write(weights, scope, folder.resolve(name));
              }
            } else {
              Disk.copy(files.resolve(name), folder.resolve(name));
            }
          }
        });
  }
}
