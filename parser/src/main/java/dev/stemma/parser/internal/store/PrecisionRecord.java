package dev.stemma.parser.internal.store;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Manifest;
import dev.stemma.tensor.internal.files.Records;
import dev.stemma.tensor.spi.Backend;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * {@code precision.json}: which of a folder's weights may be multiplied in int8. A network that it
 * does not mention has not been tried in int8.
 */
public record PrecisionRecord(
    @JsonSetter(nulls = Nulls.SET) @Nullable Finding parser,
    @JsonSetter(nulls = Nulls.SET) @Nullable Finding segmenter,
    @JsonSetter(nulls = Nulls.SET) @Nullable Finding fast) {
  static final String FILE = "precision.json";

  public static final PrecisionRecord NONE = new PrecisionRecord(null, null, null);

  /**
   * What a comparison with fp32 found for one network.
   *
   * @param higherPrecision the weights that int8 cannot hold
   * @param words the size of the sample
   * @param lost the answers that were right in fp32 and are wrong now
   * @param gained those that were wrong and are right
   * @param bearsInt7 whether the other weights lose nothing in int7 either, if that was tried
   */
  public record Finding(
      List<String> higherPrecision,
      int words,
      int lost,
      int gained,
      @JsonSetter(nulls = Nulls.SET) @Nullable Boolean bearsInt7) {}

  /**
   * That of a copy in 8 bits. int8 rounds a weight just as such a file does, but int7 rounds the
   * file's levels a second time, which has not been tried.
   *
   * @param ofFast for the copy's fast parser
   */
  PrecisionRecord inEightBits(@Nullable Finding ofFast) {
    return new PrecisionRecord(withoutInt7(parser), withoutInt7(segmenter), withoutInt7(ofFast));
  }

  private static @Nullable Finding withoutInt7(@Nullable Finding f) {
    return f == null ? null : new Finding(f.higherPrecision, f.words, f.lost, f.gained, null);
  }

  /** Reads files that have been checked. */
  public static PrecisionRecord of(Path files) {
    return Manifest.read(files).sha256().containsKey(FILE)
        ? Records.read(files.resolve(FILE), PrecisionRecord.class)
        : NONE;
  }

  /** The arithmetic of each of a network's weights on a device, by the weight's name. */
  public static Function<String, Precision> arithmetic(Device device, @Nullable Finding finding) {
    Backend backend = Backend.of(device);
    Precision asked = backend.precision();
    if (finding == null || (asked != Precision.AUTO && !asked.isForInference())) {
      Precision all =
          asked == Precision.AUTO && !device.traits().asynchronous() ? Precision.FP32 : asked;
      return _ -> all;
    }
    boolean seven = backend.gainsByInt7() && Boolean.TRUE.equals(finding.bearsInt7);
    Precision narrow = asked != Precision.AUTO ? asked : seven ? Precision.INT7 : Precision.INT8;
    return name -> finding.higherPrecision.contains(name) ? Precision.AUTO : narrow;
  }

  /** Adds this to a model's folder, in place of any other record. */
  public void addTo(Path folder) {
    if (equals(of(ModelFolder.open(folder)))) {
      return;
    }
    AtomicFolder.replace(
        folder,
        files -> {
          Manifest.read(folder).sha256().keySet().stream()
              .filter(name -> !name.equals(FILE))
              .forEach(name -> Disk.copy(folder.resolve(name), files.resolve(name)));
          Records.write(files.resolve(FILE), this);
        });
  }
}
