package dev.stemma.parser.internal.segment;

import dev.stemma.parser.internal.language.Language;
import dev.stemma.parser.internal.language.LanguageChoice;
import java.util.function.Function;

/** How a text's language is found, and the segmenter for each. */
public record Segmenters(LanguageChoice languages, Function<Language, Segmenter> of) {
  public Segmenters(Segmenter only) {
    this(LanguageChoice.by(only.languages()), _ -> only);
  }
}
