package dev.stemma.parser.score;

import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;

/** All the sentences of one side laid along their text, which is their tokens without spaces. */
record Document(
    List<Sentence> source, String text, List<Span> sentences, List<Span> tokens, List<Node> words) {
  /** The characters from {@code start} to just before {@code end}. */
  record Span(int start, int end) {}

  private static final Pattern SPACES = Pattern.compile("\\p{Zs}+");

  static Document of(List<Sentence> source) {
    StringBuilder text = new StringBuilder();
    List<Span> sentences = new ArrayList<>();
    List<Span> tokens = new ArrayList<>();
    List<Node> words = new ArrayList<>();
    for (Sentence sentence : source) {
      int sentenceStart = text.length();
      Node.Home home = new Node.Home(sentences.size(), words.size(), sentence.words());
      Deque<MultiwordToken> ranges = new ArrayDeque<>(sentence.multiwordTokens());
      for (int id = 1; id <= sentence.words().size(); ) {
        MultiwordToken range =
            !ranges.isEmpty() && ranges.getFirst().first() == id ? ranges.removeFirst() : null;
        String form =
            withoutSpaces(range == null ? sentence.words().get(id - 1).form() : range.form());
        Span token = new Span(text.length(), text.length() + form.length());
        text.append(form);
        tokens.add(token);
        int last = range == null ? id : range.last();
        for (Word word : sentence.words().subList(id - 1, last)) {
          words.add(new Node(word, range == null ? form : word.form(), token, range != null, home));
        }
        id = last + 1;
      }
      sentences.add(new Span(sentenceStart, text.length()));
    }
    return new Document(source, text.toString(), sentences, tokens, words);
  }

  /** Returns the first word whose token reaches past the offset, or else the last word. */
  Node wordAt(int offset) {
    int low = 0;
    int high = words.size() - 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (words.get(middle).token().end() > offset) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return words.get(low);
  }

  /** A form of nothing but spaces keeps them, so that no token is empty. */
  private static String withoutSpaces(String form) {
    String stripped = SPACES.matcher(form).replaceAll("");
    return stripped.isEmpty() ? form : stripped;
  }
}
