package dev.stemma.train.internal.segment;

import dev.stemma.parser.Sentence;
import dev.stemma.train.internal.data.Paragraphs;
import dev.stemma.train.internal.data.Spacing;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A treebank as the text that people would write: paragraphs of sentences of tokens. */
record RunningText(List<List<List<GoldToken>>> paragraphs, String language) {
  /** With fewer sentences than this to a paragraph, its marks are not those of real text. */
  private static final double FEWEST_SENTENCES = 1.25;

  static RunningText of(List<Sentence> treebank, String language) {
    List<List<List<GoldToken>>> paragraphs =
        Paragraphs.of(Spacing.restore(treebank)).stream()
            .map(paragraph -> paragraph.stream().map(GoldToken::of).toList())
            .toList();
    RunningText marked = new RunningText(paragraphs, language);
    return treebank.size() >= FEWEST_SENTENCES * paragraphs.size() ? marked : marked.joined();
  }

  /** The share of the tokens that white space and punctuation do not give away. */
  double hardShare() {
    List<GoldToken> tokens = tokens();
    return IntStream.range(1, tokens.size())
            .filter(
                t ->
                    tokens.get(t).words().size() > 1
                        || (!tokens.get(t - 1).spaceAfter()
                            && tokens.get(t - 1).isWord()
                            && tokens.get(t).isWord()))
            .count()
        / (double) Math.max(1, tokens.size());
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
    return new RunningText(List.of(sentences), language);
  }
}
