package dev.stemma.parser.internal.tags;

import java.text.Normalizer;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.Stream;

/** How a form becomes its lemma: a change of case, then an edit (after Straka, 2018). */
public record LemmaRule(Casing casing, Edit edit) {
  /** Fits every form. */
  public static final LemmaRule SAME = new LemmaRule(Casing.KEEP, Edit.NONE);

  /** In order of preference, so that "dog" and "The" share a rule, and names have another. */
  public enum Casing {
    LOWER,
    KEEP,
    TITLE,
    UPPER;

    public String apply(String form) {
      int first = form.offsetByCodePoints(0, 1);
      return switch (this) {
        case LOWER -> form.toLowerCase(Locale.ROOT);
        case KEEP -> form;
        case TITLE ->
            form.substring(0, first).toUpperCase(Locale.ROOT)
                + form.substring(first).toLowerCase(Locale.ROOT);
        case UPPER -> form.toUpperCase(Locale.ROOT);
      };
    }
  }

  public LemmaRule {
    Cells.check(edit.newStart() + "." + edit.newEnd());
  }

  public static LemmaRule of(String form, String lemma) {
    return Stream.of(Casing.values())
        .map(casing -> new LemmaRule(casing, Edit.between(casing.apply(form), lemma)))
        .min(Comparator.comparingInt(rule -> rule.edit.cost()))
        .orElseThrow();
  }

  /** An edit can leave a space at an end, or marks that compose, and CoNLL-U allows neither. */
  public String apply(String form) {
    String lemma = edit.apply(casing.apply(form));
    if (!lemma.equals(form)) {
      lemma = Normalizer.normalize(lemma.strip().replace("  ", " "), Normalizer.Form.NFC);
    }
    return lemma.isEmpty() ? form : lemma;
  }
}
