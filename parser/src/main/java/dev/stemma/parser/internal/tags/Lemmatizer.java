package dev.stemma.parser.internal.tags;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.ud.Choice;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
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
   * @param ranked the numbers of rules that fit that, the best first
   */
  public String lemma(String form, String seen, Tags tags, List<Choice<Integer>> ranked) {
    Options options = new Options(rules, seen, ranked);
    Result best = Objects.requireNonNullElse(options.best(_ -> true), new Result(seen, 0));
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
  private record Options(LemmaRules rules, String form, List<Choice<Integer>> ranked) {
    @Nullable Result best(Predicate<String> test) {
      for (Choice<Integer> rule : ranked) {
        String lemma = rules.get(rule.value()).apply(form);
        if (test.test(lemma)) {
          return new Result(lemma, rule.score());
        }
      }
      return null;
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
