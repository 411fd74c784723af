package dev.stemma.transformer;

import dev.stemma.autograd.Activation;
import dev.stemma.nn.Initializer;
import dev.stemma.tensor.InvalidInputException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A checkpoint's {@code config.json}. Each getter takes the default for a key that is absent or
 * null, and refuses a wrong value with an {@link InvalidInputException} that names file and key.
 * Only Stemma implements this interface.
 */
public interface ModelConfig {
  /** Whether the key has a value other than null. */
  boolean has(String key);

  /** A string. */
  String text(String key, String fallback);

  /** True or false. */
  boolean flag(String key, boolean fallback);

  /** A whole number within bounds, which are included. */
  int integer(String key, int fallback, int least, int most);

  /** A dimension of some weight: at least 1. */
  int size(String key, int fallback);

  /** Any number. */
  double number(String key, double fallback);

  /** A number above 0. */
  double positive(String key, double fallback);

  /** A number that is at least 0 and below 1, such as a norm's epsilon. */
  float fraction(String key, float fallback);

  /** What a word stands for. With no fallback, the key must be there. */
  <T> T choice(String key, @Nullable String fallback, Map<String, T> known);

  /** The settings inside an object or, by their places, a list. There may be none. */
  ModelConfig section(String key);

  /** The number of attention heads, which must share the width equally. */
  int heads(String key, int fallback, int width);

  /**
   * The layers to build: the checkpoint's, or fewer under {@link EncoderOptions#withLayers}. A
   * saved encoder has that number under this key.
   */
  int layers(String key, int fallback);

  /** A rate of dropout: the checkpoint's, or that of {@link EncoderOptions#withDropout}. */
  float dropout(String key, float fallback);

  /** An activation by transformers' name for it, such as {@code gelu_new}. */
  Activation activation(String key, String fallback);

  /** How transformers starts weights: normal, with {@code initializer_range} as the deviation. */
  Initializer initializer();

  /** Refuses any value but the one that is implemented, which is also the default. */
  void require(String key, Object implemented);

  /** Refuses an object or a list that is not empty. */
  void requireAbsent(String key);

  /** An exception to throw, which says that a key's value must be what is {@code expected}. */
  InvalidInputException mistaken(String key, String expected);
}
