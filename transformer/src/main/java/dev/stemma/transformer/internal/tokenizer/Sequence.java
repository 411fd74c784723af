package dev.stemma.transformer.internal.tokenizer;

import dev.stemma.transformer.Tokenizer.Encoding;
import dev.stemma.transformer.Tokenizer.Pair;
import dev.stemma.transformer.Tokenizer.Piece;
import dev.stemma.transformer.internal.tokenizer.Template.Slot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A template that is filled with the pieces of one text or two. */
public final class Sequence {
  /** Up to so many of a text's pieces, from an index on. */
  record Range(Pieces pieces, int from, int most) {
    int size() {
      return Math.min(pieces.size() - from, most);
    }
  }

  private final List<Range> texts;
  private final int[] ids;
  private final int[] segments;
  private final int[] textOfPiece;

  Sequence(List<Slot> slots, Range first, Range second) {
    texts = List.of(first, second);
    int size = 0;
    for (Slot slot : slots) {
      size += size(slot);
    }
    ids = new int[size];
    segments = new int[size];
    textOfPiece = new int[size];
    int at = 0;
    for (Slot slot : slots) {
      int text = text(slot);
      for (int i = 0, count = size(slot); i < count; i++, at++) {
        ids[at] = text < 0 ? slot.id() : texts.get(text).pieces.id(texts.get(text).from + i);
        segments[at] = slot.segment();
        textOfPiece[at] = text;
      }
    }
  }

  public Encoding encoding() {
    return new Encoding(ids, segments);
  }

  public List<Piece> pieces() {
    List<Piece> pieces = new ArrayList<>(ids.length);
    int[] next = {texts.get(0).from, texts.get(1).from};
    for (int at = 0; at < ids.length; at++) {
      int text = textOfPiece[at];
      pieces.add(text < 0 ? new Piece(ids[at], 0, 0) : texts.get(text).pieces.get(next[text]++));
    }
    return Collections.unmodifiableList(pieces);
  }

  public Pair pair() {
    return new Pair(encoding(), pieces(), textOfPiece);
  }

  private int size(Slot slot) {
    return text(slot) < 0 ? 1 : texts.get(text(slot)).size();
  }

  private static int text(Slot slot) {
    return slot.id() == Slot.FIRST ? 0 : slot.id() == Slot.SECOND ? 1 : -1;
  }
}
