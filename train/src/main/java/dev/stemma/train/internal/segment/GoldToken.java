package dev.stemma.train.internal.segment;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.tags.Typography;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** A token of a treebank's running text, with its typography folded. */
record GoldToken(String form, List<String> words, boolean spaceAfter, boolean endsSentence) {
  static List<GoldToken> of(Sentence sentence) {
    List<SurfaceToken> tokens = SurfaceToken.of(sentence);
    List<GoldToken> gold = new ArrayList<>();
    for (SurfaceToken token : tokens) {
      List<String> words = token.words().stream().map(Word::form).toList();
      gold.add(
          new GoldToken(
                  token.form(), words, token.hasSpaceAfter(), gold.size() + 1 == tokens.size())
              .spelt(Typography::fold));
    }
    return gold;
  }

  /** A mark of punctuation that touches what follows. */
  static GoldToken mark(String form) {
    return new GoldToken(form, List.of(form), false, false);
  }

  /** A word that a space follows. */
  static GoldToken word(String form) {
    return mark(form).followedBy(true, false);
  }

  boolean isCapitalised() {
    return Character.isUpperCase(form.charAt(0));
  }

  GoldToken spelt(UnaryOperator<String> respell) {
    return new GoldToken(
        respell.apply(form), words.stream().map(respell).toList(), spaceAfter, endsSentence);
  }

  GoldToken followedBy(boolean space, boolean newSentence) {
    return new GoldToken(form, words, space, newSentence);
  }

  boolean isWord() {
    return form.chars().allMatch(Character::isLetter);
  }
}
