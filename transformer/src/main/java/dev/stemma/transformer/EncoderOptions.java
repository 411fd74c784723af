package dev.stemma.transformer;

import dev.stemma.tensor.InvalidInputException;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How to load an {@link Encoder}. Immutable. */
public final class EncoderOptions {
  private @Nullable Integer layers;
  private @Nullable Float dropout;
  private @Nullable Integer maxPieces;
  private @Nullable Long seed;
  private Tokenizer.Rules tokenizerRules = Tokenizer.Rules.AUTO;

  private EncoderOptions() {}

  /** The checkpoint's weights and all its layers, with the dropout that its configuration gives. */
  public static EncoderOptions defaults() {
    return new EncoderOptions();
  }

  /** Keeps only the lowest layers. {@link Encoder#save} then writes an encoder of that depth. */
  public EncoderOptions withLayers(int firstN) {
    if (firstN < 1) {
      throw new InvalidInputException("An encoder needs at least 1 layer, not " + firstN + ".");
    }
    return with(copy -> copy.layers = firstN);
  }

  /** Replaces the rates of hidden and attention dropout. {@link Encoder#save} does not keep it. */
  public EncoderOptions withDropout(float rate) {
    if (!(rate >= 0 && rate < 1)) {
      throw new InvalidInputException("Dropout must be at least 0 and below 1, not " + rate + ".");
    }
    return with(copy -> copy.dropout = rate);
  }

  /** Limits a sequence's pieces, special ones included. The encoder's own limit holds too. */
  public EncoderOptions withMaxPieces(int most) {
    if (most < 1) {
      throw new InvalidInputException("A sequence needs at least 1 piece, not " + most + ".");
    }
    return with(copy -> copy.maxPieces = most);
  }

  /** Draws the weights from a seed. The checkpoint needs only a configuration and a tokenizer. */
  public EncoderOptions withRandomWeights(long seed) {
    return with(copy -> copy.seed = seed);
  }

  /** Reads the tokenizer by other rules than transformers'. */
  public EncoderOptions withTokenizerRules(Tokenizer.Rules rules) {
    return with(copy -> copy.tokenizerRules = rules);
  }

  /** What {@link #withLayers} set. */
  public Optional<Integer> layers() {
    return Optional.ofNullable(layers);
  }

  /** What {@link #withDropout} set. */
  public Optional<Float> dropout() {
    return Optional.ofNullable(dropout);
  }

  /** What {@link #withMaxPieces} set. */
  public Optional<Integer> maxPieces() {
    return Optional.ofNullable(maxPieces);
  }

  /** The seed of {@link #withRandomWeights}. */
  public Optional<Long> randomWeights() {
    return Optional.ofNullable(seed);
  }

  /** What {@link #withTokenizerRules} set. */
  public Tokenizer.Rules tokenizerRules() {
    return tokenizerRules;
  }

  private EncoderOptions with(Consumer<EncoderOptions> change) {
    EncoderOptions copy = new EncoderOptions();
    copy.layers = layers;
    copy.dropout = dropout;
    copy.maxPieces = maxPieces;
    copy.seed = seed;
    copy.tokenizerRules = tokenizerRules;
    change.accept(copy);
    return copy;
  }
}
