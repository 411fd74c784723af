package dev.stemma.parser.internal.segment;

import dev.stemma.parser.internal.language.Language;
import dev.stemma.parser.internal.language.LanguageChoice;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Runner;
import java.util.function.Function;

/** How a text's language is found, the segmenter for each, and the runner that calls share. */
public final class Segmenters {
  final Device device;
  final LanguageChoice languages;
  final Function<Language, Segmenter> byLanguage;
  final Runner<Stretch, Stretch.Split> runner;

  public Segmenters(Segmenter only) {
    this(only, _ -> only);
  }

  /** All are on the device of the first, whose identifier names the languages. */
  public Segmenters(Segmenter first, Function<Language, Segmenter> byLanguage) {
    this(
        first.device(),
        LanguageChoice.by(first.languages()),
        byLanguage,
        new Runner<>(first.device(), Stretch::pieces, Stretch::split));
  }

  private Segmenters(
      Device device,
      LanguageChoice languages,
      Function<Language, Segmenter> byLanguage,
      Runner<Stretch, Stretch.Split> runner) {
    this.device = device;
    this.languages = languages;
    this.byLanguage = byLanguage;
    this.runner = runner;
  }

  public Segmenters with(LanguageChoice choice) {
    return new Segmenters(device, choice, byLanguage, runner);
  }

  public LanguageChoice languages() {
    return languages;
  }
}
