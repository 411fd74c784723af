package dev.stemma.train.internal.loop;

import dev.stemma.tensor.InvalidInputException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Spells settings as specs, messages and {@code training.json} do, and refuses wrong ones. */
public final class SettingNames {
  private static final Pattern HYPHEN = Pattern.compile("-([a-z])");

  private SettingNames() {}

  /** {@code HEAD_LR} is {@code head-lr}. */
  public static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static String of(double number) {
    return number == (long) number ? Long.toString((long) number) : Double.toString(number);
  }

  /** {@code head-lr} is {@code `headLr`}, as a message names it. */
  public static String method(String setting) {
    String name =
        switch (setting) {
          case "train" -> "data";
          case "from" -> "fromModel";
          case "encoder" -> "fromEncoder";
          default -> setting;
        };
    return "`" + HYPHEN.matcher(name).replaceAll(m -> m.group(1).toUpperCase(Locale.ROOT)) + "`";
  }

  /** The constant that is spelt so. */
  public static <E extends Enum<E>> E parse(Class<E> type, String spelling) {
    List<String> choices = EnumSet.allOf(type).stream().map(SettingNames::of).toList();
    int place = choices.indexOf(spelling.toLowerCase(Locale.ROOT));
    if (place < 0) {
      throw new InvalidInputException(
          "'%s' is not a choice. Choose from %s.".formatted(spelling, String.join(", ", choices)));
    }
    return type.getEnumConstants()[place];
  }

  public static long requirePositive(String name, long value) {
    if (value < 1) {
      throw new InvalidInputException(name + " is " + value + ". Give a whole number from 1.");
    }
    return value;
  }
}
