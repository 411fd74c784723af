package dev.stemma.parser.internal.segment;

import dev.stemma.parser.internal.segment.Constraints.Verdict;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The tokens that a passage's scores and constraints give, and the units that were close calls. */
final class Cuts {
  /** Log odds within this of zero are in doubt. */
  private static final double DOUBT = 4.5;

  /** For a sentence's end, where the second opinion overturns only closer calls. */
  private static final double DOUBT_OF_SENTENCE = 3.5;

  final List<Token> tokens = new ArrayList<>();
  final BitSet doubts = new BitSet();

  private final Passage passage;
  private final Constraints settled;
  private final UnitScores scores;
  private final FittingExpansions fitting;
  private final SegmenterSettings settings;

  Cuts(Passage passage, Constraints settled, UnitScores scores, Segmenter segmenter) {
    this.passage = passage;
    this.settled = settled;
    this.scores = scores;
    this.fitting = segmenter.fitting();
    this.settings = segmenter.settings();
    for (int unit = 0, first = 0; unit < passage.units(); unit++) {
      Boundary boundary = boundary(unit);
      if (boundary != Boundary.NOTHING) {
        String form = passage.written(first, unit + 1);
        tokens.add(
            new Token(
                form,
                words(form, unit),
                passage.start(first),
                passage.end(unit),
                passage.hasSpaceAfter(unit),
                boundary == Boundary.SENTENCE));
        first = unit + 1;
      }
    }
  }

  /**
   * Whether a token ends comes first, so that doubt about the sentence does not join two tokens.
   */
  private Boundary boundary(int unit) {
    if (unit + 1 == passage.units() || settled.endsSentence(unit) == Verdict.YES) {
      return Boundary.SENTENCE;
    }
    if (!endsToken(unit)) {
      return Boundary.NOTHING;
    }
    return settled.endsSentence(unit) == Verdict.OPEN
            && wins(unit, scores.logOddsOfSentence(unit), DOUBT_OF_SENTENCE)
        ? Boundary.SENTENCE
        : Boundary.TOKEN;
  }

  private boolean endsToken(int unit) {
    if (settled.endsToken(unit) != Verdict.OPEN) {
      return settled.endsToken(unit) == Verdict.YES;
    }
    if (passage.hasSpaceAfter(unit) && !settings.spacesInTokens()) {
      return true;
    }
    if (settled.precedesFinalMark(unit) && boundary(unit + 1) == Boundary.SENTENCE) {
      return true;
    }
    double logOdds = scores.logOddsOfToken(unit);
    if (settled.isTiedToNext(unit)) {
      logOdds += scores.logOddsOfToken(unit + 1);
    } else if (unit > 0 && settled.isTiedToNext(unit - 1)) {
      logOdds += scores.logOddsOfToken(unit - 1);
    }
    return wins(unit, logOdds, DOUBT) || logOdds == 0;
  }

  private List<String> words(String form, int unit) {
    UnitScores.Choice choice = scores.expansion(unit, fitting.of(form));
    wins(unit, choice.lead(), DOUBT);
    int best = choice.expansion();
    return settings.words(
        form, best > 0 && choice.leadOverNone() < settings.leadNeeded(form) ? 0 : best);
  }

  private boolean wins(int unit, double logOdds, double doubt) {
    if (Math.abs(logOdds) < doubt) {
      doubts.set(unit);
    }
    return logOdds > 0;
  }
}
