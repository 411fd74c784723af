package dev.stemma.parser.internal.language;

import dev.stemma.parser.Sentence;
import dev.stemma.tensor.InvalidInputException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a parse comes by its languages: from an identifier, or with none, one for all. */
public record LanguageChoice(@Nullable LanguageIdentifier identifier, Language fixed) {
  public static LanguageChoice by(@Nullable LanguageIdentifier identifier) {
    return new LanguageChoice(identifier, Language.ANY);
  }

  /**
   * The language that a user names, by a code or tag such as {@code de-AT}, or in English.
   *
   * @param learnt the model's
   */
  public static LanguageChoice named(String name, List<String> learnt) {
    Optional<String> found =
        Stream.concat(
                learnt.stream().filter(start(name)::equals),
                learnt.stream().filter(code -> isNamed(Locale.of(code), start(name))))
            .findFirst()
            .or(() -> code(name).filter(learnt::contains));
    if (found.isPresent()) {
      return new LanguageChoice(null, new Language(found.get(), true));
    }
    throw new InvalidInputException(
        learnt.isEmpty()
            ? "This model tells no languages apart, so it takes no `inLanguage`."
            : "The model has not learnt the language '%s'. Give `inLanguage` one of %s."
                .formatted(name, String.join(", ", learnt)));
  }

  /** The code of ISO 639-1 that a name stands for. Both written forms of Norwegian are one. */
  public static Optional<String> code(String name) {
    String start = start(name);
    return Stream.of(Locale.getISOLanguages())
        .map(Locale::of)
        .filter(locale -> isNamed(locale, start) || locale.getISO3Language().equals(start))
        .map(locale -> locale.getLanguage().replaceAll("^n[bn]$", "no"))
        .findFirst();
  }

  private static String start(String name) {
    return name.strip().split("[-_]", 2)[0].toLowerCase(Locale.ROOT);
  }

  private static boolean isNamed(Locale locale, String name) {
    return locale.getLanguage().equals(name)
        || locale.getDisplayLanguage(Locale.ENGLISH).equalsIgnoreCase(name);
  }

  /** A sentence by itself is English unless its comment or its words leave no doubt. */
  public Language of(Sentence sentence) {
    return identifier == null
        ? fixed
        : Language.of(sentence)
            .orElseGet(() -> identifier.weigh(String.join(" ", sentence.forms())).alone());
  }
}
