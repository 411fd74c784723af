package dev.stemma.parser.internal.model;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.Encoder;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Cuts sentences into pieces, and long ones into windows that overlap by half. */
final class Windows {
  /** A URL or a row of dashes tells no more after this many. */
  private static final int MOST_PIECES_OF_A_WORD = 20;

  /** Far more than those pieces cover. Tokenizing takes many times a word's size in memory. */
  private static final int MOST_CHARS_OF_A_WORD = 1_000;

  /** Attention costs the square of a window's length, and XLNet sets no limit itself. */
  private static final int MOST_PIECES_OF_A_WINDOW = 4_096;

  private final Encoder encoder;
  private final Pooling pooling;
  private final int[] prefix;
  private final int[] suffix;
  private final int capacity;

  Windows(Encoder encoder, Pooling pooling) {
    this.encoder = encoder;
    this.pooling = pooling;
    this.prefix = encoder.tokenizer().prefix();
    this.suffix = encoder.tokenizer().suffix();
    this.capacity =
        Math.min(encoder.maxPieces(), MOST_PIECES_OF_A_WINDOW) - prefix.length - suffix.length;
    if (capacity < 1 || prefix.length + suffix.length == 0) {
      throw new InvalidInputException(
          "This encoder cannot parse: a sequence must have room for a word and for a"
              + " classification piece, which stands for the root. Choose another encoder.");
    }
  }

  /** Each word belongs to the window in which it has the most context. */
  List<Window> of(Sentence sentence) {
    int[][] words = sentence.words().stream().map(this::pieces).toArray(int[][]::new);
    List<Window> windows = new ArrayList<>();
    int start = 0;
    int firstOwned = 0;
    while (firstOwned < words.length) {
      int end = endOfRun(words, start, capacity);
      int nextStart = endOfRun(words, start, capacity / 2);
      int endOwned = end == words.length ? end : Math.max(firstOwned, (nextStart + end) / 2);
      if (endOwned > firstOwned) {
        windows.add(window(words, start, end, firstOwned, endOwned));
      }
      start = nextStart;
      firstOwned = endOwned;
    }
    return windows;
  }

  private int[] pieces(Word word) {
    String form = word.form();
    if (form.length() > 2 * MOST_CHARS_OF_A_WORD) {
      form = form.substring(0, form.offsetByCodePoints(0, MOST_CHARS_OF_A_WORD));
    }
    int[] ids = encoder.tokenizer().encodeWord(form);
    int most = Math.min(MOST_PIECES_OF_A_WORD, capacity);
    if (ids.length == 0) {
      return new int[] {encoder.tokenizer().unknownId()};
    }
    return ids.length > most ? Arrays.copyOf(ids, most) : ids;
  }

  /** Where the longest run of words with at most so many pieces ends. It has at least one word. */
  private static int endOfRun(int[][] words, int start, int mostPieces) {
    int end = start + 1;
    long pieces = words[start].length;
    while (end < words.length && pieces + words[end].length <= mostPieces) {
      pieces += words[end++].length;
    }
    return end;
  }

  private Window window(int[][] words, int start, int end, int firstOwned, int endOwned) {
    IntArrayList ids = new IntArrayList(prefix);
    List<int[]> owned = new ArrayList<>();
    for (int word = start; word < end; word++) {
      if (word >= firstOwned && word < endOwned) {
        int pooled = pooling == Pooling.FIRST ? 1 : words[word].length;
        owned.add(new int[pooled]);
        Arrays.setAll(owned.getLast(), piece -> ids.size() + piece);
      }
      ids.addElements(ids.size(), words[word]);
    }
    ids.addElements(ids.size(), suffix);
    if (firstOwned == 0) {
      owned.addFirst(new int[] {encoder.classificationPosition(ids.size())});
    }
    return new Window(ids.toIntArray(), owned.toArray(int[][]::new));
  }
}
