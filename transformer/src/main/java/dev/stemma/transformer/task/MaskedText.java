package dev.stemma.transformer.task;

import dev.stemma.autograd.Losses;
import dev.stemma.tensor.InvalidInputException;
import java.util.stream.IntStream;

/**
 * An example for a {@link MaskedLanguageModel}, as its {@code mask} makes them.
 *
 * @param ids a whole sequence, with some pieces hidden
 * @param targets for each place the id to predict there, or {@link Losses#SKIP}
 */
@SuppressWarnings("ArrayRecordComponent") // They are the caller's own.
public record MaskedText(int[] ids, int[] targets) {
  /** Refuses arrays of different lengths, and a text with nothing to predict. */
  public MaskedText {
    if (ids.length != targets.length || IntStream.of(targets).allMatch(t -> t == Losses.SKIP)) {
      throw new InvalidInputException("Give each id a target, and do not skip them all.");
    }
  }

  /** The pieces to predict: the terms that this example adds to the loss. */
  public int count() {
    return places().length;
  }

  int[] places() {
    return IntStream.range(0, ids.length).filter(i -> targets[i] != Losses.SKIP).toArray();
  }

  IntStream hidden() {
    return IntStream.of(places()).map(i -> targets[i]);
  }
}
