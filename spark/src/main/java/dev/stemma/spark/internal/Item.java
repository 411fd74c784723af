package dev.stemma.spark.internal;

import dev.stemma.parser.Sentence;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sentence on its way through the parser, or else the reason why there is none.
 *
 * @param origin the values of the columns that go with it, which may be null
 * @param position its place in the order of the input
 */
public record Item(
    List<?> origin, long position, @Nullable Sentence sentence, @Nullable String error) {
  public static Item of(List<?> origin, long position, Sentence sentence) {
    return new Item(origin, position, sentence, null);
  }

  static Item refused(List<?> origin, long position, @Nullable String error) {
    return new Item(origin, position, null, error);
  }
}
