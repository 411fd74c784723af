package dev.stemma.parser.internal.store;

import dev.stemma.parser.internal.language.LanguageIdentifier;
import dev.stemma.parser.internal.segment.BoundaryModel;
import dev.stemma.parser.internal.segment.PieceStates;
import dev.stemma.parser.internal.segment.Rescorer;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.segment.SegmenterSettings;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Manifest;
import dev.stemma.tensor.internal.files.Records;
import dev.stemma.transformer.Encoder;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** A segmenter's files, which lie beside the parser's or alone. */
public final class SegmenterFiles {
  private static final String SETTINGS = "segmenter.json";
  private static final String WEIGHTS = "segmenter.safetensors";

  private static final String LANGUAGES = "languages.bin.gz";
  private static final String RESCORER = "rescorer.json";
  private static final String RESCORER_WEIGHTS = "rescorer.safetensors";

  private record RescorerSettings(List<Integer> features, int expansions, int layers) {}

  private SegmenterFiles() {}

  public static boolean areIn(Path files) {
    return has(files, SETTINGS);
  }

  static boolean isOne(String name) {
    return List.of(SETTINGS, WEIGHTS, LANGUAGES, RESCORER, RESCORER_WEIGHTS).contains(name);
  }

  public static void write(Segmenter segmenter, Path folder) {
    Records.write(folder.resolve(SETTINGS), segmenter.settings());
    Safetensors.write(folder.resolve(WEIGHTS), segmenter.parameters().valuesByName());
    LanguageIdentifier languages = segmenter.languages();
    if (languages != null) {
      Path file = folder.resolve(LANGUAGES);
      try (var out = new DataOutputStream(new GZIPOutputStream(Files.newOutputStream(file)))) {
        languages.write(out);
      } catch (IOException e) {
        throw Disk.cannotWrite(file, e);
      }
    }
    if (segmenter.rescorer() instanceof Rescorer(BoundaryModel model)) {
      int layers = Objects.requireNonNull(model.pieces()).layers();
      Records.write(
          folder.resolve(RESCORER),
          new RescorerSettings(model.features(), segmenter.settings().expansions().size(), layers));
      Safetensors.write(folder.resolve(RESCORER_WEIGHTS), model.parameters().valuesByName());
    }
  }

  /** Leaves the rescorer behind, which fits one encoder alone. */
  public static void copy(Path from, Path to) {
    Stream.of(SETTINGS, WEIGHTS, LANGUAGES)
        .filter(name -> has(from, name))
        .forEach(name -> Disk.copy(from.resolve(name), to.resolve(name)));
  }

  /** Reads files that have been checked, but for the rescorer's. */
  public static Segmenter read(Device device, Path files) {
    LanguageIdentifier languages = languages(files);
    Segmenter segmenter =
        new Segmenter(device, Records.read(files.resolve(SETTINGS), SegmenterSettings.class));
    load(segmenter.model(), files.resolve(WEIGHTS));
    return segmenter.with(languages);
  }

  public static boolean hasRescorer(Path files) {
    return has(files, RESCORER);
  }

  /** The rescorer of some files, if they have one, reading this encoder. */
  public static @Nullable Rescorer rescorer(Device device, Encoder encoder, Path files) {
    if (!hasRescorer(files)) {
      return null;
    }
    RescorerSettings settings = Records.read(files.resolve(RESCORER), RescorerSettings.class);
    BoundaryModel model =
        new BoundaryModel(
            device,
            settings.features,
            settings.expansions,
            new PieceStates(encoder, settings.layers));
    load(model, files.resolve(RESCORER_WEIGHTS));
    return new Rescorer(model);
  }

  public static @Nullable LanguageIdentifier languages(Path files) {
    if (!has(files, LANGUAGES)) {
      return null;
    }
    Path file = files.resolve(LANGUAGES);
    try (var in = new DataInputStream(new GZIPInputStream(Files.newInputStream(file), 1 << 16))) {
      return LanguageIdentifier.read(in);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + file + ": " + e, e);
    }
  }

  private static void load(BoundaryModel model, Path file) {
    try (NamedTensors weights = Safetensors.open(file)) {
      model.parameters().load(weights);
    } catch (RuntimeException e) {
      model.close();
      throw e;
    }
  }

  private static boolean has(Path files, String name) {
    return Manifest.read(files).sha256().containsKey(name);
  }
}
