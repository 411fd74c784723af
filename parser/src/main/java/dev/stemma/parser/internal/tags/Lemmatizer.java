package dev.stemma.parser.internal.tags;

import dev.stemma.parser.Sentence;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses a lemma from the network's scores for its rules, and from the lexicon. */
public record Lemmatizer(LemmaRules rules, Lexicon lexicon) {
  /** A rule that gives a known word wins if its logit is no further than this below the best. */
  private static final double KNOWN_WORD_BONUS = 9;

  private static final Pattern LETTER = Pattern.compile("\\p{LC}");

  /** Among nouns and numerals, a letter that stands thrice is more often a code: "AAA", "viii". */
  private static final Set<String> MAY_BE_DRAWN_OUT = Set.of("ADJ", "ADV", "INTJ", "VERB");

  private static final Pattern DRAWN_OUT = Pattern.compile("(\\p{LC})\\1\\1+");

  private record Result(String lemma, double score) {}

  public Lemmatizer forSentence(Sentence sentence) {
    return new Lemmatizer(rules, lexicon.forSentence(sentence));
  }

  /**
   * Returns the listed lemma, or else the result of the best rule.
   *
   * @param seen the form as the model sees it
   * @param scores of each rule that is {@linkplain LemmaRules#fitting fitting} for that, in turn
   */
  public String lemma(String form, String seen, Tags tags, IntToDoubleFunction scores) {
    Options options = new Options(rules, seen, rules.fitting(seen), scores);
    Result best = Objects.requireNonNull(options.best(_ -> true));
    if (lexicon.lines().isEmpty()) {
      return best.lemma;
    }
    if (isAddress(form)) {
      return form;
    }
    Lexicon.Entries word = lexicon.entries(seen, tags.upos());
    String lemma = choose(form, word, tags, options, best);
    return (lemma.equalsIgnoreCase(seen) ? word : lexicon.entries(lemma, tags.upos())).spelt(lemma);
  }

  private String choose(
      String form, Lexicon.Entries word, Tags tags, Options options, Result best) {
    String seen = options.form;
    String upos = tags.upos();
    boolean unchanged = best.lemma.equalsIgnoreCase(seen);
    // A noun that has no singular, such as "regards".
    if (tags.feature("Number").equals("Ptan") && word.isLemma()) {
      return options.itself();
    }
    List<String> listed = seen.equals(form) ? word.lemmas() : lexicon.lemmas(form, upos);
    if (!listed.isEmpty()) {
      boolean isVerb = upos.equals("VERB");
      boolean inflected = lexicon.inflects(tags) || (isVerb && lexicon.inflectsWithAnyXpos(tags));
      // "to found" is not a form of "find".
      if (!inflected && isVerb && word.isLemma() && !standsForAnother(tags)) {
        return options.itself();
      }
      if (listed.stream().anyMatch(best.lemma::equalsIgnoreCase)) {
        return best.lemma;
      }
      if (!(unchanged && !inflected && seen.equals(form) && word.isLemma())) {
        return Collections.max(listed, Comparator.comparingDouble(options::score));
      }
    }
    if (unchanged ? word.isLemma() : lexicon.isLemma(best.lemma, upos)) {
      return best.lemma;
    }
    for (String letters :
        MAY_BE_DRAWN_OUT.contains(upos) ? List.of("$1", "$1$1") : List.<String>of()) {
      String plain = DRAWN_OUT.matcher(best.lemma).replaceAll(letters);
      if (!plain.equals(best.lemma) && plain.length() > 1 && lexicon.isLemma(plain, upos)) {
        return plain;
      }
    }
    if (unchanged && (!lexicon.inflects(tags) || lexicon.isLemma(seen, upos))) {
      return best.lemma;
    }
    Result known = options.best(lemma -> lexicon.isLemma(lemma, upos));
    if (known != null && known.score + KNOWN_WORD_BONUS > best.score) {
      return known.lemma;
    }
    // What a rule makes of a letter or an abbreviation is a word only if the lexicon has it.
    return standsForAnother(tags) || LETTER.matcher(seen).matches() ? options.itself() : best.lemma;
  }

  private static boolean standsForAnother(Tags tags) {
    return Stream.of("Abbr", "Typo", "Style").anyMatch(name -> !tags.feature(name).isEmpty());
  }

  /** Of a page or a mailbox. Another case or ending would make it another one. */
  private static boolean isAddress(String form) {
    return form.indexOf('@') > 0 || form.contains("://");
  }

  /** What the rules can make of one form. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Options(LemmaRules rules, String form, int[] fitting, IntToDoubleFunction scores) {
    /** The best result that passes a test, which is put only to those that would win. */
    @Nullable Result best(Predicate<String> test) {
      Result best = null;
      for (int i = 0; i < fitting.length; i++) {
        double score = scores.applyAsDouble(i);
        if (best == null || score > best.score) {
          String lemma = rules.get(fitting[i]).apply(form);
          best = test.test(lemma) ? new Result(lemma, score) : best;
        }
      }
      return best;
    }

    /** The form in the case that the network prefers. */
    String itself() {
      Result same = best(form::equalsIgnoreCase);
      return same == null ? form : same.lemma;
    }

    double score(String lemma) {
      Result result = best(lemma::equals);
      return result == null ? Double.NEGATIVE_INFINITY : result.score;
    }
  }
}
