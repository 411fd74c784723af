package dev.stemma.parser;

import dev.stemma.parser.internal.segment.Misc;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.Collectors;

/**
 * A token of a sentence as it was written: one word, or a multiword token.
 *
 * @param form its characters
 * @param words the words that it stands for
 * @param misc its MISC column
 */
public record SurfaceToken(String form, List<Word> words, String misc) {
  /** Returns a sentence's tokens in order. */
  public static List<SurfaceToken> of(Sentence sentence) {
    List<SurfaceToken> tokens = new ArrayList<>();
    Queue<MultiwordToken> ranges = new ArrayDeque<>(sentence.multiwordTokens());
    int next = 0;
    while (next < sentence.words().size()) {
      Word word = sentence.words().get(next);
      if (!ranges.isEmpty() && ranges.element().first() == word.id()) {
        MultiwordToken range = ranges.remove();
        tokens.add(
            new SurfaceToken(
                range.form(), sentence.words().subList(next, range.last()), range.misc()));
      } else {
        tokens.add(new SurfaceToken(word.form(), List.of(word), word.misc()));
      }
      next += tokens.getLast().words.size();
    }
    return tokens;
  }

  /** The sentence's text, with the space after its last token if there is one. */
  public static String text(Sentence sentence) {
    return of(sentence).stream()
        .map(token -> token.form + (token.hasSpaceAfter() ? " " : ""))
        .collect(Collectors.joining());
  }

  /** Whether MISC lacks {@code SpaceAfter=No}. */
  public boolean hasSpaceAfter() {
    return Misc.hasSpaceAfter(misc);
  }
}
