package dev.stemma.parser.internal.tags;

import dev.stemma.parser.Sentence;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.IntToDoubleFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses a lemma from the network's scores for its rules, and from the lexicon. */
public record Lemmatizer(List<LemmaRule> rules, Lexicon lexicon) {
  /** A rule that gives a known word wins if its logit is no further than this below the best. */
  private static final double KNOWN_WORD_BONUS = 9;

  private static final Pattern LETTER = Pattern.compile("\\p{LC}");

  private record Result(String lemma, double score) {}

  public Lemmatizer forSentence(Sentence sentence) {
    return new Lemmatizer(rules, lexicon.forSentence(sentence));
  }

  /**
   * Returns the listed lemma, or else the result of the best rule.
   *
   * @param seen the form as the model sees it
   * @param scores of each rule
   */
  public String lemma(String form, String seen, Tags tags, IntToDoubleFunction scores) {
    if (!lexicon.lines().isEmpty() && isAddress(form)) {
      return form;
    }
    Result best = Objects.requireNonNull(best(seen, scores, _ -> true));
    boolean unchanged = best.lemma.equalsIgnoreCase(seen);
    boolean inflected = lexicon.inflects(tags);

    List<String> listed = lexicon.lemmas(form, tags.upos());
    if (!listed.isEmpty()) {
      inflected = inflected || (tags.upos().equals("VERB") && lexicon.inflectsWithAnyXpos(tags));
      // "to found" is not a form of "find".
      if (!inflected
          && tags.upos().equals("VERB")
          && !standsForAnother(tags)
          && lexicon.isLemma(seen, tags.upos())) {
        return itself(seen, scores);
      }
      if (listed.stream().anyMatch(best.lemma::equalsIgnoreCase)) {
        return best.lemma;
      }
      if (!(unchanged && !inflected && seen.equals(form) && lexicon.isLemma(seen, tags.upos()))) {
        return Collections.max(listed, Comparator.comparingDouble(l -> score(seen, l, scores)));
      }
    }
    if ((unchanged && !inflected) || lexicon.isLemma(best.lemma, tags.upos())) {
      return best.lemma;
    }
    Result known = best(seen, scores, lemma -> lexicon.isLemma(lemma, tags.upos()));
    if (known != null && known.score + KNOWN_WORD_BONUS > best.score) {
      return known.lemma;
    }
    // What a rule makes of a letter or an abbreviation is a word only if the lexicon has it.
    boolean invented =
        !lexicon.lines().isEmpty() && (standsForAnother(tags) || LETTER.matcher(seen).matches());
    return invented ? itself(seen, scores) : best.lemma;
  }

  /** The form in the case that the network prefers. */
  private String itself(String form, IntToDoubleFunction scores) {
    Result same = best(form, scores, form::equalsIgnoreCase);
    return same == null ? form : same.lemma;
  }

  private static boolean standsForAnother(Tags tags) {
    return Stream.of("Abbr", "Typo", "Style").anyMatch(name -> !tags.feature(name).isEmpty());
  }

  /** Of a page or a mailbox. Another case or ending would make it another one. */
  private static boolean isAddress(String form) {
    return form.indexOf('@') > 0 || form.contains("://");
  }

  private double score(String form, String lemma, IntToDoubleFunction scores) {
    Result result = best(form, scores, lemma::equals);
    return result == null ? Double.NEGATIVE_INFINITY : result.score;
  }

  /** The best result that passes a test, which is put only to those that would win. */
  private @Nullable Result best(String form, IntToDoubleFunction scores, Predicate<String> test) {
    Predicate<LemmaRule> fits = LemmaRule.fitting(form);
    Result best = null;
    for (int i = 0; i < rules.size(); i++) {
      double score = scores.applyAsDouble(i);
      if ((best == null || score > best.score) && fits.test(rules.get(i))) {
        String lemma = rules.get(i).apply(form);
        best = test.test(lemma) ? new Result(lemma, score) : best;
      }
    }
    return best;
  }
}
