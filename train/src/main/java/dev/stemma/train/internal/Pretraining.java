package dev.stemma.train.internal;

import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.internal.loop.SettingNames;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Stage one (Tian, Song and Xia): an epoch on auto-parsed trees before the gold ones.
 *
 * @param sentences how many to take, from the start of the files
 * @param decoder if absent, the bilinear one, or stage two's where that goes on with it
 */
public record Pretraining(
    List<Path> files, long sentences, @Nullable Decoder decoder, Transfer transfer) {
  public static final long ALL_SENTENCES = Long.MAX_VALUE;

  public Pretraining {
    files = List.copyOf(files);
    SettingNames.requirePositive("`pretrainSentences`", sentences);
  }

  /** Stage one's decoder, given stage two's. */
  public Decoder decoderBefore(Decoder stageTwo) {
    if (transfer == Transfer.ENCODER) {
      return Objects.requireNonNullElse(decoder, Decoder.BILINEAR);
    }
    if (decoder != null && decoder != stageTwo) {
      throw new InvalidInputException(
          "`transfer(%s)` has one decoder for both sets of trees. Drop `pretrainDecoder`, or set `decoder(%s)`."
              .formatted(SettingNames.of(transfer), SettingNames.of(decoder)));
    }
    return stageTwo;
  }
}
