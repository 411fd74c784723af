package dev.stemma.train.internal.data;

import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.io.WhiteSpace;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Gives a treebank that has no {@code SpaceAfter=No} the spacing of real text. */
public final class Spacing {
  private static final Pattern CLINGS_LEFT =
      Pattern.compile("[.,;:!?%…。，、\\p{Pe}\\p{Pf}]+|\\p{L}?['’]\\p{L}{1,2}");
  private static final Pattern CLINGS_RIGHT =
      Pattern.compile("[¿¡\\p{Ps}\\p{Pi}\\p{Sc}]|\\p{L}+['’]");

  private Spacing() {}

  /** From each {@code # text} or, where those have spaces round every token too, from the marks. */
  public static List<Sentence> restore(List<Sentence> treebank) {
    List<Sentence> aligned =
        treebank.stream()
            .map(s -> hasTouchingTokens(s) ? s : fromText(s).map(t -> withTouching(s, t)).orElse(s))
            .toList();
    return aligned.stream().anyMatch(Spacing::hasTouchingTokens)
        ? aligned
        : aligned.stream().map(sentence -> withTouching(sentence, fromMarks(sentence))).toList();
  }

  private static boolean hasTouchingTokens(Sentence sentence) {
    return !SurfaceToken.of(sentence).stream().allMatch(SurfaceToken::hasSpaceAfter);
  }

  /** The tokens that touch the next, if the text spells them. */
  private static Optional<BitSet> fromText(Sentence sentence) {
    String text = sentence.comment("text").orElse("");
    List<SurfaceToken> tokens = SurfaceToken.of(sentence);
    BitSet touching = new BitSet();
    for (int t = 0, at = 0; t < tokens.size(); t++) {
      at = WhiteSpace.skip(text, at);
      if (!text.startsWith(tokens.get(t).form(), at)) {
        return Optional.empty();
      }
      at += tokens.get(t).form().length();
      touching.set(t, at < text.length() && !WhiteSpace.is(text.charAt(at)));
    }
    return Optional.of(touching);
  }

  private static BitSet fromMarks(Sentence sentence) {
    List<SurfaceToken> tokens = SurfaceToken.of(sentence);
    BitSet touching = new BitSet();
    boolean inQuotes = false;
    for (int t = 0; t < tokens.size(); t++) {
      String form = tokens.get(t).form();
      boolean quote = form.equals("\"");
      // A hyphen and a dash look alike, and the segmenter should see both.
      boolean hyphen = form.equals("-") && t % 3 != 0;
      inQuotes ^= quote;
      if (t > 0 && (hyphen || (quote && !inQuotes) || CLINGS_LEFT.matcher(form).matches())) {
        touching.set(t - 1);
      }
      if (t + 1 < tokens.size()
          && (hyphen || (quote && inQuotes) || CLINGS_RIGHT.matcher(form).matches())) {
        touching.set(t);
      }
    }
    return touching;
  }

  private static Sentence withTouching(Sentence sentence, BitSet touching) {
    List<Word> words = new ArrayList<>(sentence.words());
    List<MultiwordToken> ranges = new ArrayList<>();
    List<SurfaceToken> tokens = SurfaceToken.of(sentence);
    for (int t = 0; t < tokens.size(); t++) {
      SurfaceToken token = tokens.get(t);
      Word first = token.words().getFirst();
      if (token.words().size() > 1) {
        String misc = touching.get(t) ? "SpaceAfter=No" : "_";
        ranges.add(
            new MultiwordToken(first.id(), token.words().getLast().id(), token.form(), "_", misc));
      } else if (touching.get(t)) {
        words.set(first.id() - 1, first.withMisc("SpaceAfter", "No"));
      }
    }
    return new Sentence(sentence.comments(), words, ranges, sentence.emptyNodes());
  }
}
