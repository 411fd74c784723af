package dev.stemma.parser.search;

import dev.stemma.parser.Word;
import java.util.Locale;
import java.util.Set;

/** Which words negate. */
final class Negation {
  /** Many treebanks give these no feature. They count only as particles, adverbs or auxiliaries. */
  private static final Set<String> LEMMAS =
      Set.of(
          ("not n't never nicht nie niemals niet nooit ikke ikkje inte ej aldrig aldri ne n' jamais"
                  + " non no nunca jamás não nu ei älä tidak tak bukan belum jangan değil не δεν μη"
                  + " μην לא אין نه 不 未 没 沒 没有 沒有 别 別 不是 ない ず ぬ 안 못 않 아니")
              .split(" ", -1));

  private static final Set<String> TAGS = Set.of("PART", "ADV", "AUX");

  private Negation() {}

  /** Whether the word negates its head, or is a negated form itself. */
  static boolean isNegative(Word word) {
    String lemma = word.lemma().equals("_") ? word.form() : word.lemma();
    return "Neg".equals(Attribute.item(word.features(), "Polarity"))
        || "Neg".equals(Attribute.item(word.features(), "PronType"))
        || word.relation().endsWith(":neg")
        || (TAGS.contains(word.upos())
            && LEMMAS.contains(lemma.toLowerCase(Locale.ROOT).split("\\+", 2)[0]));
  }
}
