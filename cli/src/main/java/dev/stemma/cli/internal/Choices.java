package dev.stemma.cli.internal;

import dev.stemma.tensor.InvalidInputException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Spells Java's constants as users type them. */
public final class Choices {
  private Choices() {}

  /** {@code TWO_STAGE} is {@code two-stage}. */
  public static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The constant that is spelt so. */
  public static <E> E parse(Class<E> type, String spelling) {
    List<String> choices = all(type);
    int place = choices.indexOf(spelling.toLowerCase(Locale.ROOT));
    if (place < 0) {
      throw new InvalidInputException(
          "'%s' is not a choice. Choose from %s.".formatted(spelling, String.join(", ", choices)));
    }
    return type.getEnumConstants()[place];
  }

  static List<String> all(Class<?> type) {
    return Stream.of(type.getEnumConstants()).map(constant -> of((Enum<?>) constant)).toList();
  }
}
