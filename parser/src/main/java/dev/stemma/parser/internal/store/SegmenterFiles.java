package dev.stemma.parser.internal.store;

import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.segment.SegmenterSettings;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Manifest;
import dev.stemma.tensor.internal.files.Records;
import java.nio.file.Path;

/** A segmenter's two files, which lie beside the parser's or alone. */
public final class SegmenterFiles {
  private static final String SETTINGS = "segmenter.json";
  private static final String WEIGHTS = "segmenter.safetensors";

  private SegmenterFiles() {}

  public static boolean areIn(Path files) {
    return Manifest.read(files).sha256().containsKey(SETTINGS);
  }

  static boolean isOne(String name) {
    return name.equals(SETTINGS) || name.equals(WEIGHTS);
  }

  public static void write(Segmenter segmenter, Path folder) {
    Records.write(folder.resolve(SETTINGS), segmenter.settings());
    Safetensors.write(folder.resolve(WEIGHTS), segmenter.parameters().valuesByName());
  }

  public static void copy(Path from, Path to) {
    Disk.copy(from.resolve(SETTINGS), to.resolve(SETTINGS));
    Disk.copy(from.resolve(WEIGHTS), to.resolve(WEIGHTS));
  }

  /** Reads files that have been checked. */
  public static Segmenter read(Device device, Path files) {
    Segmenter segmenter =
        new Segmenter(device, Records.read(files.resolve(SETTINGS), SegmenterSettings.class));
    try (NamedTensors weights = Safetensors.open(files.resolve(WEIGHTS))) {
      segmenter.parameters().load(weights);
      return segmenter;
    } catch (RuntimeException e) {
      segmenter.close();
      throw e;
    }
  }
}
