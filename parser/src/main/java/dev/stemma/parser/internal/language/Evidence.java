package dev.stemma.parser.internal.language;

import java.util.List;
import java.util.Objects;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one text says for each language. Its neighbours settle what it leaves open. */
public final class Evidence {
  /** In the units of the scores, of which a word gives four at most. */
  private static final double SURE_LEAD = 10;

  private static final double NEIGHBOUR_BONUS = 4;
  private static final double ENGLISH_BONUS = 5;

  /** In nats for each n-gram: how much more than usual a text may cost, and a short one. */
  private static final double MOST_SURPRISE = 0.6;

  private static final double SURPRISE_OF_ONE_WORD = 1.8;

  private final List<String> codes;

  /** Log likelihoods, up to a constant. */
  final double[] scores;

  final Surprise latin;
  final Surprise other;

  /** Summed over some words: their cost in each language, less the usual one. */
  static final class Surprise {
    final double[] sums;
    double words;

    Surprise(int languages) {
      this.sums = new double[languages];
    }
  }

  Evidence(List<String> codes) {
    this.codes = codes;
    this.scores = new double[codes.size()];
    this.latin = new Surprise(codes.size());
    this.other = new Surprise(codes.size());
  }

  /** Text in any script may have names and terms in Latin letters, which are no surprise. */
  Surprise surprise() {
    return 2 * other.words > latin.words ? other : latin;
  }

  /** Whether the text needs no neighbours. */
  public boolean isSure() {
    int best = best(null, null);
    double second = Double.NEGATIVE_INFINITY;
    for (int l = 0; l < scores.length; l++) {
      second = l == best ? second : Math.max(second, scores[l]);
    }
    return scores[best] - second >= SURE_LEAD
        || latin.words + other.words >= SURE_LEAD * 2
        || isStrange(best, 1);
  }

  /** The language, given those of the nearest sure texts before and after. */
  public Language language(@Nullable Language before, @Nullable Language after) {
    int best = best(before, after);
    Language nearest = new Language(codes.get(best), true);
    List<Language> neighbours = Stream.of(before, after).filter(Objects::nonNull).toList();
    if (nearest.equals(Language.ENGLISH) && neighbours.contains(nearest) && surprise() == latin) {
      return nearest; // File names and jargon, amid English.
    }
    boolean amongUnknown = !neighbours.isEmpty() && neighbours.stream().noneMatch(Language::learnt);
    boolean unknown =
        isStrange(best, amongUnknown ? 0 : 1) || (surprise().words == 0 && amongUnknown);
    return new Language(nearest.nearest(), !unknown);
  }

  /** For a text whose neighbours, which are unknown here, may already have made it English. */
  Language alone() {
    int english = indexOf(Language.ENGLISH);
    int best = best(null, null);
    boolean foreign =
        english < 0 || scores[best] - scores[english] >= SURE_LEAD || isStrange(english, 2);
    return foreign ? language(null, null) : Language.ENGLISH;
  }

  private boolean isStrange(int language, double doubt) {
    Surprise surprise = surprise();
    // English has the most jargon, and no close relative.
    boolean english = surprise == latin && codes.get(language).equals(Language.ENGLISH.nearest());
    double allowed = doubt * SURPRISE_OF_ONE_WORD / Math.sqrt(surprise.words);
    // A quotation in another script needs only to be in some language that is known.
    boolean quoted = surprise == other && other.words < latin.words;
    double sum = quoted ? DoubleStream.of(other.sums).min().orElseThrow() : surprise.sums[language];
    return surprise.words > 0.5
        && sum / surprise.words > MOST_SURPRISE + (english ? 0.15 + 2.5 * allowed : allowed);
  }

  private int best(@Nullable Language before, @Nullable Language after) {
    int first = indexOf(before);
    int second = indexOf(after);
    int english = before == null && after == null ? indexOf(Language.ENGLISH) : -1;
    int best = 0;
    double bestScore = Double.NEGATIVE_INFINITY;
    for (int l = 0; l < scores.length; l++) {
      double score =
          scores[l]
              + (l == first ? NEIGHBOUR_BONUS : 0)
              + (l == second ? NEIGHBOUR_BONUS : 0)
              + (l == english ? ENGLISH_BONUS : 0);
      if (score > bestScore) {
        best = l;
        bestScore = score;
      }
    }
    return best;
  }

  private int indexOf(@Nullable Language language) {
    return language == null ? -1 : codes.indexOf(language.nearest());
  }
}
