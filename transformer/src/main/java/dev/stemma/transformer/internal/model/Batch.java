package dev.stemma.transformer.internal.model;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Scope;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Sequences of ids, checked against an encoder's limits and packed end to end. */
public final class Batch {
  final int[] ids;
  public final Offsets sequences;

  /** Each piece's segment, or null where each sequence is a single sentence. */
  final int @Nullable [] segments;

  private Batch(int[] ids, Offsets sequences, int @Nullable [] segments) {
    this.ids = ids;
    this.sequences = sequences;
    this.segments = segments;
  }

  public static Batch of(
      Scope scope, int[][] sequences, int vocabulary, int maxPieces, int @Nullable [] segments) {
    if (sequences.length == 0) {
      throw new IllegalArgumentException("There is no sequence to encode");
    }
    Offsets offsets = Offsets.of(scope, Arrays.stream(sequences).mapToInt(s -> s.length).toArray());
    if (offsets.longest() > maxPieces) {
      throw new InvalidInputException(
          "A sequence has %d pieces, and this encoder takes at most %d. Split it."
              .formatted(offsets.longest(), maxPieces));
    }
    int[] ids = Arrays.stream(sequences).flatMapToInt(Arrays::stream).toArray();
    for (int id : ids) {
      if (id < 0 || id >= vocabulary) {
        throw new IllegalArgumentException(
            "The id " + id + " is outside the vocabulary of " + vocabulary);
      }
    }
    return new Batch(ids, offsets, segments);
  }
}
