package dev.stemma.train.internal;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.internal.loop.SettingNames;

/** A number of the method that the user may set, and the recipe sets otherwise. */
public enum Hyperparameter {
  LAYERS,
  ARC_SIZE,
  LABEL_SIZE,
  /** 1 if it is set. */
  FREEZE_EMBEDDINGS,
  EPOCHS,
  MAX_STEPS,
  BATCH_WORDS,
  BATCH_SENTENCES,
  SEGMENTER_STEPS,
  RESCORER_STEPS,
  LR,
  HEAD_LR,
  WARMUP,
  DROPOUT;

  /** Returns a value that this hyperparameter can take, and refuses any other. */
  public double check(double value) {
    return switch (this) {
      case LR, HEAD_LR -> require(value, Double.isFinite(value), "a number from 0, such as 5e-5");
      case ARC_SIZE, LABEL_SIZE ->
          require(
              value,
              value >= 1 && value <= 2_048 && value == (int) value,
              "a whole number from 1 to 2048");
      case FREEZE_EMBEDDINGS -> require(value, value == 1, "1");
      case WARMUP -> require(value, value <= 1, "a share of the steps, from 0 to 1");
      case DROPOUT -> require(value, (float) value < 1, "a number from 0 and below 1");
      default -> require(value, value >= 1 && value == (int) value, "a whole number from 1");
    };
  }

  private double require(double value, boolean fits, String wanted) {
    if (!fits || value < 0) {
      String name = SettingNames.method(SettingNames.of(this));
      throw new InvalidInputException(
          name + " is " + SettingNames.of(value) + ". Give " + wanted + ".");
    }
    return value;
  }
}
