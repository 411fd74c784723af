package dev.stemma.parser.internal.language;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.IntStream;

/**
 * Naive Bayes over character n-grams. Each word has a bounded say, so that names and quotations do
 * not outvote the rest. A text that even its nearest language finds surprising is in none of them.
 */
public final class LanguageIdentifier {
  private static final int UNITS_PER_NAT = 8;

  /** The share of each language's probability that is spread evenly over all n-grams. */
  private static final double SMOOTHING = 0.05;

  private static final double MOST_PER_WORD = 4;
  private static final double LESSER_WEIGHT = 0.4;

  /** Close relatives spell alike, and differ most in their small words and special letters. */
  private static final double RARE_SIGN = 3;

  /** From here on a character is a syllable or more, so few of them make no small word. */
  private static final int FIRST_SYLLABLE = 0x3000;

  private static final int RARE_COST = (int) (10.5 * UNITS_PER_NAT);
  private static final int MOST_CHARS = 2_000;

  /** Near enough to the usual cost that the bound on one word hardly bites. */
  private static final float GUESSED_COST = 9;

  private static final int HELD_OUT_EVERY = 10;

  private static final VarHandle EIGHT_COSTS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long EVEN_BYTES = 0x00FF_00FF_00FF_00FFL;

  private final List<String> codes;

  /** [buckets, languages]: the negative log probabilities, and room to read a last long. */
  private final byte[] costs;

  /** The mean cost of an n-gram in new text of each language, in nats. */
  private final float[] usualCosts;

  private LanguageIdentifier(List<String> codes, byte[] costs, float[] usualCosts) {
    this.codes = codes;
    this.costs = costs;
    this.usualCosts = usualCosts;
  }

  /** Learns from the sentences of each language. */
  public static LanguageIdentifier learn(SortedMap<String, List<String>> sentences) {
    List<String> codes = List.copyOf(sentences.keySet());
    float[] guesses = new float[codes.size()];
    Arrays.fill(guesses, GUESSED_COST);
    var trial = new LanguageIdentifier(codes, costs(sentences, HELD_OUT_EVERY), guesses);
    float[] usual = new float[codes.size()];
    for (int language = 0; language < usual.length; language++) {
      List<String> own = List.copyOf(sentences.values()).get(language);
      double cost = 0;
      double words = 0;
      for (int s = 0; s < own.size(); s += HELD_OUT_EVERY) {
        Evidence.Surprise surprise = trial.weigh(own.get(s)).surprise();
        cost += surprise.sums[language];
        words += surprise.words;
      }
      usual[language] = GUESSED_COST + (float) (cost / Math.max(1, words));
    }
    return new LanguageIdentifier(codes, costs(sentences, 0), usual);
  }

  public static LanguageIdentifier read(DataInput in) throws IOException {
    List<String> codes = new ArrayList<>();
    float[] usual = new float[in.readUnsignedByte()];
    for (int language = 0; language < usual.length; language++) {
      codes.add(in.readUTF());
      usual[language] = in.readFloat();
    }
    byte[] costs = new byte[Ngrams.BUCKETS * usual.length + Long.BYTES];
    in.readFully(costs, 0, costs.length - Long.BYTES);
    return new LanguageIdentifier(List.copyOf(codes), costs, usual);
  }

  public void write(DataOutput out) throws IOException {
    out.writeByte(codes.size());
    for (int language = 0; language < codes.size(); language++) {
      out.writeUTF(codes.get(language));
      out.writeFloat(usualCosts[language]);
    }
    out.write(costs, 0, costs.length - Long.BYTES);
  }

  public List<String> codes() {
    return codes;
  }

  /** What the start of a text says by itself. */
  public Evidence weigh(String text) {
    Evidence evidence = new Evidence(codes);
    int languages = codes.size();
    int[] sums = new int[languages + Long.BYTES];
    Ngrams.forEachWord(
        text.substring(0, Math.min(text.length(), MOST_CHARS)),
        (letters, buckets, capitalised) -> {
          int least = sum(buckets, sums);
          int first = letters.getInt(0);
          double weight = capitalised || letters.size() == 1 ? LESSER_WEIGHT : 1;
          int telling =
              capitalised || first >= FIRST_SYLLABLE ? -1 : tellingBucket(letters, buckets);
          // A word's n-grams overlap, so they count for the root of their number.
          double scale = 1 / (UNITS_PER_NAT * Math.sqrt(buckets.size()));
          double mean = 1.0 / (UNITS_PER_NAT * buckets.size());
          Evidence.Surprise surprise = Ngrams.isLatin(first) ? evidence.latin : evidence.other;
          surprise.words += weight;
          double[] scores = evidence.scores;
          double[] surprises = surprise.sums;
          for (int l = 0; l < languages; l++) {
            scores[l] -= weight * bounded((sums[l] - least) * scale);
            double extra =
                telling >= 0 && costs[telling * languages + l] > RARE_COST ? RARE_SIGN : 0;
            surprises[l] += weight * bounded(sums[l] * mean + extra - usualCosts[l]);
          }
        });
    return evidence;
  }

  private static double bounded(double say) {
    return Math.min(MOST_PER_WORD, say);
  }

  /** That of a small word, or else of a longer one's last letter in Unicode's order. */
  private static int tellingBucket(IntArrayList letters, IntArrayList buckets) {
    int last = 0;
    for (int i = 0; i < letters.size(); i++) {
      last = Math.max(last, letters.getInt(i));
    }
    return letters.size() <= 3 ? buckets.topInt() : last < 0x80 ? -1 : Ngrams.bucketOf(last);
  }

  /**
   * Fills in a word's cost in each language, and returns the least. A long adds four languages at
   * once, since a word has about a hundred n-grams at most, and so no sum passes 16 bits.
   */
  private int sum(IntArrayList buckets, int[] sums) {
    int languages = usualCosts.length;
    int[] rows = buckets.elements();
    for (int first = 0; first < languages; first += Long.BYTES) {
      long even = 0;
      long odd = 0;
      for (int b = 0; b < buckets.size(); b++) {
        long eight = (long) EIGHT_COSTS.get(costs, rows[b] * languages + first);
        even += eight & EVEN_BYTES;
        odd += (eight >>> Byte.SIZE) & EVEN_BYTES;
      }
      for (int pair = 0; pair < Long.BYTES / 2; pair++) {
        sums[first + 2 * pair] = (char) (even >>> (Character.SIZE * pair));
        sums[first + 2 * pair + 1] = (char) (odd >>> (Character.SIZE * pair));
      }
    }
    int least = Integer.MAX_VALUE;
    for (int l = 0; l < languages; l++) {
      least = Math.min(least, sums[l]);
    }
    return least;
  }

  /** Leaves out one sentence in so many, or with 0 none. */
  private static byte[] costs(Map<String, List<String>> sentences, int leftOut) {
    byte[] costs = new byte[Ngrams.BUCKETS * sentences.size() + Long.BYTES];
    int language = 0;
    for (List<String> own : sentences.values()) {
      int[] counts = new int[Ngrams.BUCKETS];
      IntStream.range(0, own.size())
          .filter(s -> leftOut == 0 || s % leftOut > 0)
          .forEach(
              s -> Ngrams.forEachWord(own.get(s), (_, word, _) -> word.forEach(b -> counts[b]++)));
      double total = Math.max(1, IntStream.of(counts).asLongStream().sum());
      for (int bucket = 0; bucket < counts.length; bucket++) {
        double share = (1 - SMOOTHING) * counts[bucket] / total + SMOOTHING / counts.length;
        costs[bucket * sentences.size() + language] =
            (byte) Math.round(-UNITS_PER_NAT * StrictMath.log(share));
      }
      language++;
    }
    return costs;
  }
}
