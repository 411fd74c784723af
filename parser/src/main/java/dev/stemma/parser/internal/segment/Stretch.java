package dev.stemma.parser.internal.segment;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Span;
import dev.stemma.parser.internal.io.WhiteSpace;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;

/**
 * A paragraph, or a window on a long one, with all that is needed to split it apart from the rest.
 *
 * @param from where its own part of the text begins, as {@code to} is where that ends. The rest is
 *     context
 * @param offset that of {@code from} in the document, in the unit of the options
 */
record Stretch(
    String text,
    int from,
    int to,
    long offset,
    SentenceMaker maker,
    boolean startsParagraph,
    boolean endsParagraph,
    Segmenter segmenter) {

  /**
   * What a stretch holds.
   *
   * @param head its tokens up to the first end of a sentence, if the sentence may have begun before
   * @param tail those after the last end
   */
  record Split(
      Stretch of, List<PlacedToken> head, List<Sentence> sentences, List<PlacedToken> tail) {}

  /** Eight characters take about as much memory here as a piece in an encoder. */
  int pieces() {
    return text.length() / 8 + 2;
  }

  /** One pass of a {@link dev.stemma.tensor.Runner}. */
  static List<Split> split(List<Stretch> batch) {
    IdentityHashMap<Segmenter, List<Passage>> passages = new IdentityHashMap<>();
    for (Stretch stretch : batch) {
      if (!stretch.isBlank()) {
        passages
            .computeIfAbsent(stretch.segmenter, _ -> new ArrayList<>())
            .add(stretch.passage(0, stretch.text.length()));
      }
    }
    IdentityHashMap<Segmenter, Iterator<List<Token>>> found = new IdentityHashMap<>();
    passages.forEach((by, own) -> found.put(by, by.segment(own).iterator()));
    return batch.stream()
        .map(
            s ->
                s.inSentences(
                    s.isBlank()
                        ? List.of()
                        : s.place(Objects.requireNonNull(found.get(s.segmenter)).next())))
        .toList();
  }

  private boolean isBlank() {
    return WhiteSpace.skip(text, from) >= to;
  }

  private Passage passage(int start, int end) {
    return segmenter.passage(text.substring(start, end), maker.language());
  }

  /** Its own tokens. If one reaches into the context, it is split again without that side. */
  private List<PlacedToken> place(List<Token> inContext) {
    List<Token> tokens = inContext;
    int start = 0;
    int end = text.length();
    while (spans(tokens, from - start) || spans(tokens, to - start)) {
      end = spans(tokens, to - start) ? to : end;
      start = spans(tokens, from - start) ? from : start;
      tokens = segmenter.segment(List.of(passage(start, end))).getFirst();
    }
    TextSplitter.Options options = maker.options();
    List<PlacedToken> placed = new ArrayList<>(tokens.size());
    int counted = from;
    long place = offset;
    for (Token token : tokens) {
      int first = start + token.start();
      int last = start + token.end();
      if (last > from && last <= to) {
        long begins = place + options.length(text, counted, first);
        place = begins + options.length(text, first, last);
        counted = last;
        boolean spaceAfter =
            (last == to && to < text.length())
                ? WhiteSpace.is(text.charAt(to))
                : token.spaceAfter();
        placed.add(
            new PlacedToken(
                token.form(),
                token.words(),
                spaceAfter,
                token.endsSentence() && !options.presegmented(),
                Misc.of(spaceAfter, options.withOffsets() ? new Span(begins, place) : null)));
      }
    }
    return placed;
  }

  private static boolean spans(List<Token> tokens, int place) {
    return place > 0 && tokens.stream().anyMatch(t -> t.start() < place && place < t.end());
  }

  private Split inSentences(List<PlacedToken> tokens) {
    int first = 0;
    while (!startsParagraph && first < tokens.size() && !tokens.get(first++).endsSentence()) {
      // The head ends with that token.
    }
    int end = tokens.size();
    while (!endsParagraph && end > first && !tokens.get(end - 1).endsSentence()) {
      end--;
    }
    return new Split(
        this,
        tokens.subList(0, first),
        maker.sentences(tokens.subList(first, end), startsParagraph),
        tokens.subList(end, tokens.size()));
  }
}
