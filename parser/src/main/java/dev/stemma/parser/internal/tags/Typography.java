package dev.stemma.parser.internal.tags;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import java.text.Normalizer;
import org.jspecify.annotations.Nullable;

/**
 * Folds typeset text to what a keyboard gives, so that a model reads "don’t" as it reads "don't".
 * Saved models have learnt from this folding, so what it does to their text can never change.
 */
public final class Typography {
  private Typography() {}

  /** A word of nothing but invisible characters stays as it is. */
  public static String fold(String word) {
    int plain = 0;
    while (plain < word.length() && replacement(word.charAt(plain)) == null) {
      plain++;
    }
    if (plain == word.length()) {
      return word;
    }
    StringBuilder folded = new StringBuilder().append(word, 0, plain);
    for (int i = plain; i < word.length(); i++) {
      String replacement = replacement(word.charAt(i));
      folded.append(replacement == null ? word.charAt(i) : replacement);
    }
    return folded.isEmpty() ? word : folded.toString();
  }

  /** The sentence with its forms and lemmas folded. */
  public static Sentence fold(Sentence sentence) {
    boolean plain =
        sentence.words().stream()
            .allMatch(w -> fold(w.form()).equals(w.form()) && fold(w.lemma()).equals(w.lemma()));
    return plain
        ? sentence
        : sentence.withWords(sentence.words().stream().map(Typography::fold).toList());
  }

  /** How many characters one becomes: none if it is invisible, three for an ellipsis. */
  public static int foldedLength(char c) {
    String replacement = replacement(c);
    return replacement == null ? 1 : replacement.length();
  }

  private static Word fold(Word w) {
    return new Word(
        w.id(),
        fold(w.form()),
        fold(w.lemma()),
        w.upos(),
        w.xpos(),
        w.features(),
        w.head(),
        w.relation(),
        w.dependencies(),
        w.misc());
  }

  private static @Nullable String replacement(char c) {
    if (c < '«') {
      return null;
    }
    return switch (c) {
      case '‘', '’', '‚', '‛', '‹', '›', 'ʼ', 'ʹ', '´', '′', '＇' -> "'";
      case '“', '”', '„', '‟', '«', '»', '″', '＂' -> "\"";
      case '‐', '‑', '‒', '–', '−' -> "-";
      case '—', '―' -> "--";
      case '…' -> "...";
      case 'ﬀ', 'ﬁ', 'ﬂ', 'ﬃ', 'ﬄ', 'ﬅ', 'ﬆ' ->
          Normalizer.normalize(String.valueOf(c), Normalizer.Form.NFKC);
      // The soft hyphen, zero-width spaces and joiners, and marks of direction.
      case 0xAD, 0x200B, 0x200C, 0x200D, 0x200E, 0x200F, 0x2060, 0xFEFF -> "";
      default -> null;
    };
  }
}
