package dev.stemma.parser.internal.segment;

import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.io.Limits;
import dev.stemma.parser.internal.language.Language;
import java.util.ArrayList;
import java.util.List;

/** Makes sentences of tokens, each with its language and, as its last comment, its text. */
record SentenceMaker(TextSplitter.Options options, Language language) {
  /** The last token ends a sentence, as does the last that the limit on words leaves room for. */
  List<Sentence> sentences(List<PlacedToken> tokens, boolean startsParagraph) {
    List<Sentence> sentences = new ArrayList<>();
    int first = 0;
    int words = 0;
    for (int i = 0; i < tokens.size(); i++) {
      words += tokens.get(i).words().size();
      if (i + 1 == tokens.size()
          || tokens.get(i).endsSentence()
          || words + tokens.get(i + 1).words().size() > Limits.SENTENCE_WORDS) {
        boolean newParagraph = first == 0 && startsParagraph && !options.presegmented();
        sentences.add(sentence(tokens.subList(first, i + 1), newParagraph));
        first = i + 1;
        words = 0;
      }
    }
    return sentences;
  }

  private Sentence sentence(List<PlacedToken> tokens, boolean newParagraph) {
    List<Word> words = new ArrayList<>(tokens.size());
    List<MultiwordToken> ranges = new ArrayList<>();
    StringBuilder text = new StringBuilder("# text = ");
    boolean spaceBefore = false;
    for (PlacedToken token : tokens) {
      text.append(spaceBefore ? " " : "").append(token.form());
      spaceBefore = token.spaceAfter();
      int id = words.size() + 1;
      if (token.words().size() == 1) {
        words.add(
            new Word(id, token.form(), "_", "_", "_", "_", Word.NO_HEAD, "_", "_", token.misc()));
      } else {
        token.words().forEach(form -> words.add(Word.of(words.size() + 1, form)));
        ranges.add(new MultiwordToken(id, words.size(), token.form(), "_", token.misc()));
      }
    }
    List<String> comments =
        newParagraph ? List.of("# newpar", text.toString()) : List.of(text.toString());
    return language.mark(new Sentence(comments, words, ranges, List.of()));
  }
}
