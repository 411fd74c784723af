package dev.stemma.transformer.internal.tokenizer;

import dev.stemma.transformer.Tokenizer.Piece;
import it.unimi.dsi.fastutil.ints.IntArrayList;

/** The pieces of one input as they are found: ids, and offsets in UTF-16 units. */
final class Pieces {
  private final String input;
  private final Template.Trim trim;
  private final IntArrayList ids = new IntArrayList();
  private final IntArrayList starts = new IntArrayList();
  private final IntArrayList ends = new IntArrayList();

  Pieces(String input, Template.Trim trim) {
    this.input = input;
    this.trim = trim;
  }

  int size() {
    return ids.size();
  }

  int[] ids() {
    return ids.toIntArray();
  }

  int id(int index) {
    return ids.getInt(index);
  }

  Piece get(int index) {
    return new Piece(id(index), starts.getInt(index), ends.getInt(index));
  }

  /** Adds the piece that spells {@code text} from {@code from} to {@code to}. */
  void add(int id, AlignedText text, int from, int to) {
    int start = text.sourceStart(from);
    int end = text.sourceEnd(to - 1);
    if (trim != Template.Trim.NONE) {
      AlignedText piece = text.slice(from, to);
      int leading = piece.skip(0, Pieces::isSpace);
      int trailing = piece.length() - piece.skipBack(piece.length(), 0, Pieces::isSpace);
      if (trim == Template.Trim.ALL_BUT_PREFIX_SPACE && start == 0 && leading == 1) {
        leading = 0;
      }
      for (; leading > 0 && start < end; leading--) {
        start = input.offsetByCodePoints(start, 1);
      }
      for (; trailing > 0 && start < end; trailing--) {
        end = input.offsetByCodePoints(end, -1);
      }
    }
    add(id, start, end);
  }

  private void add(int id, int start, int end) {
    ids.add(id);
    starts.add(start);
    ends.add(end);
  }

  private static boolean isSpace(int c) {
    return c == ByteLevel.SPACE || CharClass.isWhitespace(c);
  }

  void truncate(int size) {
    ids.size(size);
    starts.size(size);
    ends.size(size);
  }
}
