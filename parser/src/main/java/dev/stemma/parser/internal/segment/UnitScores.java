package dev.stemma.parser.internal.segment;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The logits of a passage's units: for what ends there, and for that token's expansions. */
final class UnitScores {
  private static final int KINDS = Boundary.values().length;
  private static final double HOPELESS_LOG_ODDS = -7;

  private final float[] boundaries;
  private final float[] @Nullable [] expansions;

  /** The expansion that a token gets, and its logit's lead over the next that fits. */
  record Choice(int expansion, double lead, double leadOverNone) {}

  UnitScores(float[] ofBatch, int firstUnit, int units) {
    this.boundaries = Arrays.copyOfRange(ofBatch, firstUnit * KINDS, (firstUnit + units) * KINDS);
    this.expansions = new float[units][];
  }

  void setExpansions(int unit, float[] logits) {
    expansions[unit] = logits;
  }

  boolean mayEndToken(int unit) {
    return Math.max(of(unit, Boundary.TOKEN), of(unit, Boundary.SENTENCE))
        > of(unit, Boundary.NOTHING) + HOPELESS_LOG_ODDS;
  }

  double logOddsOfToken(int unit) {
    float nothing = of(unit, Boundary.NOTHING);
    return Math.log(
        Math.exp(of(unit, Boundary.TOKEN) - nothing)
            + Math.exp(of(unit, Boundary.SENTENCE) - nothing));
  }

  /** Given that a token ends. */
  double logOddsOfSentence(int unit) {
    return of(unit, Boundary.SENTENCE) - of(unit, Boundary.TOKEN);
  }

  /** Among the first and those that fit. */
  Choice expansion(int unit, int[] fitting) {
    float[] logits = expansions[unit];
    if (logits == null) {
      return new Choice(0, Double.POSITIVE_INFINITY, 0);
    }
    int best = 0;
    double second = Double.NEGATIVE_INFINITY;
    for (int e : fitting) {
      if (logits[e] > Math.max(second, logits[best] + HOPELESS_LOG_ODDS)) {
        second = Math.min(logits[e], logits[best]);
        best = logits[e] > logits[best] ? e : best;
      }
    }
    return new Choice(best, logits[best] - second, logits[best] - logits[0]);
  }

  /** Moves a unit's logits toward those of another's unit. */
  void blend(int unit, UnitScores other, int otherUnit, float share) {
    for (int kind = 0; kind < KINDS; kind++) {
      int own = unit * KINDS + kind;
      boundaries[own] += share * (other.boundaries[otherUnit * KINDS + kind] - boundaries[own]);
    }
    float[] own = expansions[unit];
    float[] theirs = other.expansions[otherUnit];
    if (own == null) {
      expansions[unit] = theirs;
    } else if (theirs != null) {
      for (int e = 0; e < own.length; e++) {
        own[e] += share * (theirs[e] - own[e]);
      }
    }
  }

  private float of(int unit, Boundary boundary) {
    return boundaries[unit * KINDS + boundary.output()];
  }
}
