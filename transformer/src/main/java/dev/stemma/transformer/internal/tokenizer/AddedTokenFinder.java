package dev.stemma.transformer.internal.tokenizer;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;

/** Finds added tokens in a text: the leftmost first, and of those the longest. */
final class AddedTokenFinder {
  private static final Pattern WORD_CHARACTER =
      Pattern.compile("\\w", Pattern.UNICODE_CHARACTER_CLASS);

  private static final int MAX_CHARACTERS = 1_000_000;

  private final Vocabulary spellings = new Vocabulary();
  private final Map<Integer, AddedToken> tokens = new HashMap<>();

  private int characters;

  void put(String spelling, int id, AddedToken token) {
    characters += spelling.length();
    if (characters > MAX_CHARACTERS) {
      throw FileFault.tooLarge("the text of the added tokens", MAX_CHARACTERS, "characters");
    }
    spellings.put(spelling, id);
    tokens.put(id, token);
  }

  /** Adds the allowed tokens to {@code out}, and in turn hands on the texts between them. */
  void split(AlignedText text, IntPredicate allowed, Pieces out, Consumer<AlignedText> between) {
    int done = 0;
    for (int at = 0; at < text.length(); ) {
      Vocabulary.Match match = spellings.longest(Vocabulary.ROOT, text.string(), at, allowed);
      if (match == null) {
        at++;
        continue;
      }
      AddedToken token = Objects.requireNonNull(tokens.get(match.id()));
      if (!token.singleWord() || standsAlone(text, at, match.end())) {
        int from = token.leftStrip() ? text.skipBack(at, done, CharClass::isWhitespace) : at;
        if (done < from) {
          between.accept(text.slice(done, from));
        }
        done = token.rightStrip() ? text.skip(match.end(), CharClass::isWhitespace) : match.end();
        out.add(match.id(), text, from, done);
      }
      at = Math.max(done, match.end());
    }
    if (done < text.length()) {
      between.accept(text.slice(done, text.length()));
    }
  }

  private static boolean standsAlone(AlignedText text, int from, int to) {
    return (from == 0 || !isWordCharacter(text.string().codePointBefore(from)))
        && (to == text.length() || !isWordCharacter(text.codePointAt(to)));
  }

  private static boolean isWordCharacter(int c) {
    return WORD_CHARACTER.matcher(Character.toString(c)).matches();
  }
}
