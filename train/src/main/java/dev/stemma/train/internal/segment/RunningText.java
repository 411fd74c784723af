package dev.stemma.train.internal.segment;

import dev.stemma.parser.Sentence;
import dev.stemma.train.internal.data.Paragraphs;
import dev.stemma.train.internal.data.Spacing;
import java.util.ArrayList;
import java.util.List;

/** A treebank as the text that people would write: paragraphs of sentences of tokens. */
record RunningText(List<List<List<GoldToken>>> paragraphs) {
  /** With fewer sentences than this to a paragraph, its marks are not those of real text. */
  private static final double FEWEST_SENTENCES = 1.25;

  static RunningText of(List<Sentence> treebank) {
    List<List<List<GoldToken>>> paragraphs =
        Paragraphs.of(Spacing.restore(treebank)).stream()
            .map(paragraph -> paragraph.stream().map(GoldToken::of).toList())
            .toList();
    RunningText marked = new RunningText(paragraphs);
    return treebank.size() >= FEWEST_SENTENCES * paragraphs.size() ? marked : marked.joined();
  }

  List<GoldToken> tokens() {
    return paragraphs.stream().flatMap(List::stream).flatMap(List::stream).toList();
  }

  static List<GoldToken> tokens(List<List<GoldToken>> sentences) {
    return sentences.stream().flatMap(List::stream).toList();
  }

  /** As one paragraph, with a space after each sentence if the script has spaces. */
  private RunningText joined() {
    List<GoldToken> tokens = tokens();
    boolean spaces = 2 * tokens.stream().filter(GoldToken::spaceAfter).count() > tokens.size();
    List<List<GoldToken>> sentences = new ArrayList<>();
    for (List<GoldToken> sentence : paragraphs.stream().flatMap(List::stream).toList()) {
      List<GoldToken> spaced = new ArrayList<>(sentence);
      spaced.add(spaced.removeLast().followedBy(spaces, true));
      sentences.add(spaced);
    }
    return new RunningText(List.of(sentences));
  }
}
