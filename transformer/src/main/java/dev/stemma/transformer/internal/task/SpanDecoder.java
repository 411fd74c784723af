package dev.stemma.transformer.internal.task;

import dev.stemma.transformer.Tokenizer.Pair;
import dev.stemma.transformer.Tokenizer.Piece;
import dev.stemma.transformer.internal.task.WindowedText.Word;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * From each window's logits to the answer, as the question-answering pipeline of transformers 4.57
 * decodes: the likeliest spans grow to whole words, and those that read the same add up.
 */
public final class SpanDecoder {
  private static final int LONGEST_PIECES = 15;
  private static final int SPANS_PER_WINDOW = 12;

  /** A part of the context, in UTF-16 units with the end excluded. */
  public record Span(int start, int end, double score) {}

  private final String context;
  private final Map<String, Span> byText = new LinkedHashMap<>();
  private double noAnswer = 1;

  public SpanDecoder(String context) {
    this.context = context;
  }

  /** A window's places that hold the context. */
  public static int[] contextRows(Pair window) {
    int[] texts = window.sequenceIds();
    return IntStream.range(0, texts.length).filter(row -> texts[row] == 1).toArray();
  }

  /**
   * Takes the next window.
   *
   * @param logits [pieces, 2]: that the answer starts there, and that it ends there
   * @param none the row that stands for no answer
   */
  public void add(Pair window, float[] logits, int none) {
    int[] rows = contextRows(window);
    double[] starts = probabilities(logits, 0, rows, none);
    double[] ends = probabilities(logits, 1, rows, none);
    noAnswer = Math.min(noAnswer, starts[rows.length] * ends[rows.length]);

    float[] scores = new float[rows.length * LONGEST_PIECES]; // [first piece, further pieces]
    for (int i = 0; i < scores.length; i++) {
      int last = i / LONGEST_PIECES + i % LONGEST_PIECES;
      scores[i] = last < rows.length ? (float) (starts[i / LONGEST_PIECES] * ends[last]) : 0;
    }
    List<Piece> pieces = IntStream.of(rows).mapToObj(window.pieces()::get).toList();
    List<Word> words = WindowedText.wordsOf(context, pieces);
    for (int i : Scoring.highest(scores, scores.length, SPANS_PER_WINDOW)) {
      if (scores[i] > 0) {
        int first = i / LONGEST_PIECES;
        int end = pieces.get(first + i % LONGEST_PIECES).end();
        addWords(words, new Span(pieces.get(first).start(), end, scores[i]));
      }
    }
  }

  /** Nothing, if the context has no word. */
  public Optional<Span> best() {
    return byText.values().stream().max(Comparator.comparingDouble(Span::score));
  }

  /** The probability that there is no answer, in the window where that is lowest. */
  public double noAnswer() {
    return noAnswer;
  }

  private void addWords(List<Word> words, Span span) {
    List<Word> touched =
        words.stream().filter(w -> w.end() > span.start() && w.start() < span.end()).toList();
    if (!touched.isEmpty()) {
      Span whole = new Span(touched.getFirst().start(), touched.getLast().end(), span.score());
      byText.merge(
          context.substring(whole.start(), whole.end()).toLowerCase(Locale.ROOT),
          whole,
          (old, _) -> new Span(old.start(), old.end(), old.score() + span.score()));
    }
  }

  /** A softmax of one column, over these rows and last the row {@code none}. */
  private static double[] probabilities(float[] logits, int column, int[] rows, int none) {
    float[] chosen = new float[rows.length + 1];
    for (int i = 0; i < chosen.length; i++) {
      chosen[i] = logits[2 * (i < rows.length ? rows[i] : none) + column];
    }
    return Scoring.SOFTMAX.apply(chosen);
  }
}
