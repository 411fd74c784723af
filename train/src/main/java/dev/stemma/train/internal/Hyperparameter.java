package dev.stemma.train.internal;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.internal.loop.SettingNames;

/** A number of the method that the user may set, and the recipe sets otherwise. */
public enum Hyperparameter {
  LAYERS(Range.COUNT),
  EPOCHS(Range.COUNT),
  MAX_STEPS(Range.COUNT),
  BATCH_WORDS(Range.COUNT),
  BATCH_SENTENCES(Range.COUNT),
  SEGMENTER_STEPS(Range.COUNT),
  LR(Range.RATE),
  HEAD_LR(Range.RATE),
  WARMUP(Range.SHARE),
  DROPOUT(Range.SHARE_BELOW_ONE);

  private enum Range {
    COUNT("a whole number from 1"),
    RATE("a number from 0, such as 5e-5"),
    SHARE("a share of the steps, from 0 to 1"),
    SHARE_BELOW_ONE("a number from 0 and below 1");

    private final String description;

    Range(String description) {
      this.description = description;
    }

    boolean holds(double value) {
      return switch (this) {
        case COUNT -> value >= 1 && value <= Integer.MAX_VALUE && value == Math.rint(value);
        case RATE -> value >= 0 && Double.isFinite(value);
        case SHARE -> value >= 0 && value <= 1;
        case SHARE_BELOW_ONE -> value >= 0 && (float) value < 1;
      };
    }
  }

  private final Range range;

  Hyperparameter(Range range) {
    this.range = range;
  }

  /** Returns a value that this hyperparameter can take, and refuses any other. */
  public double check(double value) {
    if (!range.holds(value)) {
      throw new InvalidInputException(
          "%s is %s. Give %s."
              .formatted(
                  SettingNames.method(SettingNames.of(this)),
                  SettingNames.of(value),
                  range.description));
    }
    return value;
  }
}
