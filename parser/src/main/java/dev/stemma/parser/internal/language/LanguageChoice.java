package dev.stemma.parser.internal.language;

import dev.stemma.parser.Sentence;
import dev.stemma.tensor.InvalidInputException;
import java.util.List;
import java.util.Locale;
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
    String start = name.strip().split("[-_]", 2)[0].replaceAll("(?i)^n[bn]$", "no");
    for (String code : learnt) {
      Locale locale = Locale.of(code);
      if (Stream.of(code, locale.getDisplayLanguage(Locale.ENGLISH))
          .anyMatch(start::equalsIgnoreCase)) {
        return new LanguageChoice(null, new Language(code, true));
      }
    }
    throw new InvalidInputException(
        learnt.isEmpty()
            ? "This model tells no languages apart, so it takes no `inLanguage`."
            : "The model has not learnt the language '%s'. Give `inLanguage` one of %s."
                .formatted(name, String.join(", ", learnt)));
  }

  /** A sentence by itself is English unless its comment or its words leave no doubt. */
  public Language of(Sentence sentence) {
    return identifier == null
        ? fixed
        : Language.of(sentence)
            .orElseGet(() -> identifier.weigh(String.join(" ", sentence.forms())).alone());
  }
}
