package dev.stemma.transformer.internal.tokenizer;

import dev.stemma.transformer.Tokenizer.Encoding;
import dev.stemma.transformer.Tokenizer.Pair;
import dev.stemma.transformer.Tokenizer.Piece;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A template that is filled with the pieces of one text or two. */
public final class Sequence {
  private final List<Piece> pieces = new ArrayList<>();
  private final IntArrayList segments = new IntArrayList();
  private final IntArrayList texts = new IntArrayList();

  Sequence(List<Template.Slot> slots, Pieces first, Pieces second) {
    for (Template.Slot slot : slots) {
      switch (slot.id()) {
        case Template.Slot.FIRST -> addAll(first, slot, 0);
        case Template.Slot.SECOND -> addAll(second, slot, 1);
        default -> add(new Piece(slot.id(), 0, 0), slot, -1);
      }
    }
  }

  public List<Piece> pieces() {
    return Collections.unmodifiableList(pieces);
  }

  public Encoding encoding() {
    return new Encoding(pieces.stream().mapToInt(Piece::id).toArray(), segments.toIntArray());
  }

  public Pair pair() {
    return new Pair(encoding(), pieces(), texts.toIntArray());
  }

  private void addAll(Pieces found, Template.Slot slot, int text) {
    for (int i = 0; i < found.size(); i++) {
      add(new Piece(found.id(i), found.start(i), found.end(i)), slot, text);
    }
  }

  private void add(Piece piece, Template.Slot slot, int text) {
    pieces.add(piece);
    segments.add(slot.segment());
    texts.add(text);
  }
}
