package dev.stemma.parser.internal.segment;

import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.io.Limits;
import dev.stemma.parser.internal.io.WhiteSpace;
import dev.stemma.parser.internal.language.Language;
import dev.stemma.parser.internal.language.Neighbours;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * Makes sentences of paragraphs that arrive bit by bit. Short ones are segmented together; a long
 * one goes through a window, so memory does not grow with it.
 */
public final class TextSplitter {
  private static final int WINDOW_CHARS = 16_384;

  /** A boundary this near a window's end was found without its right context. */
  private static final int MARGIN_CHARS = 256;

  /**
   * How text is cut.
   *
   * @param presegmented whether each paragraph is one sentence, as far as the limits allow
   * @param withOffsets whether MISC gets each token's place
   */
  public record Options(boolean presegmented, boolean withOffsets) {}

  private record Part(String text, long offset, boolean startsParagraph) {}

  private record Ready(Part part, Language language, Segmenter segmenter, Passage passage) {}

  private final Segmenters segmenters;
  private final Neighbours<Part> neighbours;
  private final Options options;
  private final Consumer<Sentence> output;
  private final List<Ready> waiting = new ArrayList<>();
  private final StringBuilder open = new StringBuilder();
  private int waitingChars;
  private long openOffset;
  private boolean atParagraphStart = true;

  public TextSplitter(Segmenters segmenters, Options options, Consumer<Sentence> output) {
    this.segmenters = segmenters;
    this.neighbours = new Neighbours<>(segmenters.languages(), this::queue);
    this.options = options;
    this.output = output;
  }

  /**
   * Adds to the paragraph some text that stands at this offset. A gap before it is a line break.
   */
  public void add(String text, long offset) {
    if (open.isEmpty()) {
      openOffset = offset;
    }
    open.repeat('\n', Math.toIntExact(offset - openOffset - open.length())).append(text);
    while (open.length() > WINDOW_CHARS) {
      flush();
      advanceWindow();
    }
  }

  public void endParagraph() {
    Part part = new Part(open.toString(), openOffset, atParagraphStart);
    open.setLength(0);
    atParagraphStart = true;
    if (WhiteSpace.skip(part.text, 0) < part.text.length()) {
      neighbours.add(part, part::text);
    }
  }

  /** The next paragraph's language owes nothing to the last one's. */
  public void endDocument() {
    endParagraph();
    neighbours.endDocument();
  }

  /** Hands over the sentences of all paragraphs that have ended. */
  public void flush() {
    neighbours.flush();
    segmentWaiting();
  }

  private Ready ready(Part part, Language language) {
    Segmenter segmenter = segmenters.of().apply(language);
    return new Ready(part, language, segmenter, segmenter.passage(part.text, language));
  }

  private void queue(Part part, Language language) {
    Ready ready = ready(part, language);
    if (!waiting.isEmpty() && waiting.getLast().segmenter.model() != ready.segmenter.model()) {
      segmentWaiting();
    }
    waiting.add(ready);
    waitingChars += part.text.length();
    if (waitingChars > ready.segmenter.charsPerPass()) {
      segmentWaiting();
    }
  }

  private void segmentWaiting() {
    List<Ready> taken = List.copyOf(waiting);
    waiting.clear();
    waitingChars = 0;
    if (!taken.isEmpty()) {
      List<List<Token>> tokens =
          taken.getFirst().segmenter.segment(taken.stream().map(Ready::passage).toList());
      for (int i = 0; i < taken.size(); i++) {
        emit(tokens.get(i), taken.get(i));
      }
    }
  }

  /** Hands over the window's sure sentences. With none, it cuts at a token, or else at a unit. */
  private void advanceWindow() {
    int size =
        Character.isLowSurrogate(open.charAt(WINDOW_CHARS)) ? WINDOW_CHARS - 1 : WINDOW_CHARS;
    Part part = new Part(open.substring(0, size), openOffset, atParagraphStart);
    Ready ready = ready(part, neighbours.of(part.text));
    Segmenter segmenter = ready.segmenter;
    Passage passage = ready.passage;
    int done = passage.units() == 0 ? size : passage.start(0);
    if (done == 0) {
      List<Token> tokens = segmenter.segment(List.of(passage)).getFirst();
      int sure = lastEnd(tokens);
      if (sure == 0) {
        passage =
            segmenter.passage(
                open.substring(0, passage.end(Math.max(0, passage.units() - 2))), ready.language);
        tokens = segmenter.segment(List.of(passage)).getFirst();
        sure = tokens.size();
      }
      List<Token> taken = new ArrayList<>(tokens.subList(0, sure));
      Token last = taken.removeLast();
      done = last.end();
      taken.add(
          new Token(
              last.form(),
              last.words(),
              last.start(),
              done,
              WhiteSpace.is(open.charAt(done)),
              true));
      emit(taken, ready);
      atParagraphStart = false;
    }
    open.delete(0, done);
    openOffset += done;
  }

  /**
   * How many of a window's tokens lead up to its last sure end of a sentence, or else of a token.
   */
  private int lastEnd(List<Token> tokens) {
    int sure = 0;
    int inSentences = 0;
    for (Token token : tokens) {
      if (token.end() <= WINDOW_CHARS - MARGIN_CHARS) {
        sure++;
        inSentences = endsSentence(token) ? sure : inSentences;
      }
    }
    return inSentences > 0 ? inSentences : sure;
  }

  private void emit(List<Token> tokens, Ready ready) {
    Part part = ready.part;
    int first = 0;
    int words = 0;
    for (int i = 0; i < tokens.size(); i++) {
      words += tokens.get(i).words().size();
      if (i + 1 == tokens.size()
          || endsSentence(tokens.get(i))
          || words + tokens.get(i + 1).words().size() > Limits.SENTENCE_WORDS) {
        boolean newParagraph = first == 0 && part.startsParagraph && !options.presegmented;
        output.accept(
            ready.language.mark(sentence(tokens.subList(first, i + 1), part.offset, newParagraph)));
        first = i + 1;
        words = 0;
      }
    }
  }

  private boolean endsSentence(Token token) {
    return token.endsSentence() && !options.presegmented;
  }

  private Sentence sentence(List<Token> tokens, long offset, boolean newParagraph) {
    List<Word> words = new ArrayList<>();
    List<MultiwordToken> ranges = new ArrayList<>();
    for (Token token : tokens) {
      String misc =
          Misc.of(token, options.withOffsets ? OptionalLong.of(offset) : OptionalLong.empty());
      int id = words.size() + 1;
      if (token.words().size() == 1) {
        words.add(new Word(id, token.form(), "_", "_", "_", "_", Word.NO_HEAD, "_", "_", misc));
      } else {
        token.words().forEach(form -> words.add(Word.of(words.size() + 1, form)));
        ranges.add(new MultiwordToken(id, words.size(), token.form(), "_", misc));
      }
    }
    return new Sentence(newParagraph ? List.of("# newpar") : List.of(), words, ranges, List.of());
  }
}
