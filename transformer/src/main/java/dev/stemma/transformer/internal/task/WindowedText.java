package dev.stemma.transformer.internal.task;

import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.Tokenizer.Encoding;
import dev.stemma.transformer.Tokenizer.Piece;
import dev.stemma.transformer.internal.tokenizer.WordBoundaries;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A text of any length: words, each read at its first piece, in windows that overlap as those of
 * transformers do with a {@code stride}.
 */
public final class WindowedText {
  /** The first piece of a word that has none. */
  public static final int NO_PIECE = -1;

  private static final int MOST_OVERLAP = 128;
  private static final int WINDOW_WITHOUT_LIMIT = 512;

  public record Word(int start, int end, int firstPiece) {}

  private final String text;
  private final Tokenizer tokenizer;
  private final List<Piece> pieces;
  private final List<Word> words = new ArrayList<>();
  private final int prefixLength;
  private final int room;
  private final int overlap;

  private WindowedText(TaskTokenizer inputs, String text, int mostOverlap) {
    this.text = text;
    tokenizer = inputs.tokenizer;
    prefixLength = tokenizer.prefix().length;
    int suffixLength = tokenizer.suffix().length;
    List<Piece> all = tokenizer.encodeWithOffsets(text);
    pieces = all.subList(prefixLength, all.size() - suffixLength);
    int limit = inputs.limit();
    int window = limit == Integer.MAX_VALUE ? WINDOW_WITHOUT_LIMIT : limit;
    room = Math.max(1, window - prefixLength - suffixLength);
    overlap = Math.min(Math.min(mostOverlap, window / 4), room - 1);
  }

  /** Finds the words. */
  public static WindowedText ofText(TaskTokenizer inputs, String text) {
    WindowedText passage = new WindowedText(inputs, text, MOST_OVERLAP);
    passage.words.addAll(wordsOf(text, passage.pieces));
    return passage;
  }

  /** Takes each piece that has this id for a word. */
  public static WindowedText ofPieces(TaskTokenizer inputs, String text, int id) {
    WindowedText passage = new WindowedText(inputs, text, MOST_OVERLAP);
    for (int i = 0; i < passage.pieces.size(); i++) {
      Piece piece = passage.pieces.get(i);
      if (piece.id() == id) {
        passage.words.add(new Word(piece.start(), piece.end(), i));
      }
    }
    return passage;
  }

  /** Has each piece in one window, and no words. */
  public static WindowedText withoutOverlap(TaskTokenizer inputs, String text) {
    return new WindowedText(inputs, text, 0);
  }

  static List<Word> wordsOf(String text, List<Piece> pieces) {
    List<Word> words = new ArrayList<>();
    for (int i = 0; i < pieces.size(); i++) {
      int end = pieces.get(i).end();
      int start = WordBoundaries.skipSpace(text, pieces.get(i).start(), end);
      if (start == end) {
        continue;
      }
      if (words.isEmpty() || WordBoundaries.isBetween(text, words.getLast().end(), start)) {
        words.add(new Word(start, end, i));
      } else {
        Word begun = words.removeLast();
        words.add(new Word(begun.start(), Math.max(begun.end(), end), begun.firstPiece()));
      }
    }
    return words;
  }

  /** The given words, with a space between each two. */
  public static WindowedText ofWords(TaskTokenizer inputs, List<String> forms) {
    WindowedText passage =
        new WindowedText(inputs, String.join(" ", List.copyOf(forms)), MOST_OVERLAP);
    List<Piece> pieces = passage.pieces;
    int start = 0;
    int i = 0;
    for (String form : forms) {
      int end = start + form.length();
      while (i < pieces.size() && pieces.get(i).end() <= Math.max(start, passage.visibleStart(i))) {
        i++;
      }
      boolean found = i < pieces.size() && passage.visibleStart(i) < end;
      passage.words.add(new Word(start, end, found ? i : NO_PIECE));
      start = end + 1;
    }
    return passage;
  }

  public String text() {
    return text;
  }

  public List<Word> words() {
    return words;
  }

  /** At least one. */
  public int windowCount() {
    return 1 + Math.ceilDiv(Math.max(0, pieces.size() - room), step());
  }

  /** All windows, with all their pieces read. */
  public List<TaskInput> windows() {
    return IntStream.range(0, windowCount()).mapToObj(w -> new TaskInput(window(w))).toList();
  }

  /** The windows that are best for some word, with only those words' first pieces read. */
  public List<TaskInput> windowsWithWords() {
    Map<Integer, List<Word>> byWindow =
        words.stream()
            .collect(Collectors.groupingBy(this::bestWindow, TreeMap::new, Collectors.toList()));
    List<TaskInput> windows = new ArrayList<>();
    byWindow.forEach(
        (w, own) ->
            windows.add(
                new TaskInput(window(w), own.stream().mapToInt(word -> row(word, w)).toArray())));
    return windows;
  }

  public Encoding window(int window) {
    int from = window * step();
    IntStream own =
        pieces.subList(from, Math.min(from + room, pieces.size())).stream().mapToInt(Piece::id);
    int[] ids =
        IntStream.concat(
                IntStream.concat(IntStream.of(tokenizer.prefix()), own),
                IntStream.of(tokenizer.suffix()))
            .toArray();
    return new Encoding(ids, new int[ids.length]);
  }

  /** The first window that has a word's first piece. Where two overlap, the next has it too. */
  public int firstWindow(Word word) {
    return Math.ceilDiv(Math.max(0, word.firstPiece() + 1 - room), step());
  }

  public int lastWindow(Word word) {
    return Math.min(word.firstPiece() / step(), windowCount() - 1);
  }

  /** The window in which a word is farthest from a cut. */
  public int bestWindow(Word word) {
    return Math.clamp((word.firstPiece() - overlap / 2) / step(), 0, windowCount() - 1);
  }

  /** Where a word's first piece is in a window's sequence. */
  public int row(Word word, int window) {
    return prefixLength + word.firstPiece() - window * step();
  }

  private int step() {
    return room - overlap;
  }

  private int visibleStart(int piece) {
    return WordBoundaries.skipSpace(text, pieces.get(piece).start(), pieces.get(piece).end());
  }
}
