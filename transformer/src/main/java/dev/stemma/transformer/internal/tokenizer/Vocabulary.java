package dev.stemma.transformer.internal.tokenizer;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Pieces and their ids, in a trie over UTF-16 units. It is not changed once it is shared. */
final class Vocabulary {
  /** No such node, or no such piece. */
  static final int NONE = -1;

  static final int ROOT = 0;
  static final int MAX_PIECES = 1 << 20;

  /** Bounds the work at each position of a text. */
  static final int MAX_PIECE_LENGTH = 1024;

  private final Long2IntOpenHashMap children = new Long2IntOpenHashMap();
  private final IntArrayList ids = IntArrayList.of(NONE); // By node.
  private final LongArrayList edges = LongArrayList.of(0); // By node: the way from its parent.
  private final IntArrayList nodes = new IntArrayList(); // By id.

  Vocabulary() {
    children.defaultReturnValue(NONE);
  }

  /** Numbers the pieces from zero. */
  static Vocabulary of(List<String> pieces) {
    Vocabulary vocabulary = new Vocabulary();
    for (int id = 0; id < pieces.size(); id++) {
      vocabulary.put(pieces.get(id), id);
    }
    return vocabulary;
  }

  /** A piece that is put twice keeps its last id. */
  void put(String piece, int id) {
    if (id >= MAX_PIECES) {
      throw FileFault.tooLarge("the vocabulary", MAX_PIECES, "pieces");
    }
    if (piece.length() > MAX_PIECE_LENGTH) {
      throw FileFault.tooLarge("piece " + id, MAX_PIECE_LENGTH, "characters");
    }
    int node = ROOT;
    for (int i = 0; i < piece.length(); i++) {
      int child = children.putIfAbsent(edge(node, piece.charAt(i)), ids.size());
      if (child == NONE) {
        child = ids.size();
        ids.add(NONE);
        edges.add(edge(node, piece.charAt(i)));
      }
      node = child;
    }
    ids.set(node, id);
    while (nodes.size() <= id) {
      nodes.add(ROOT);
    }
    nodes.set(id, node);
  }

  /** The highest id, plus one. */
  int size() {
    return nodes.size();
  }

  /** Empty for an id that the vocabulary skips. */
  String piece(int id) {
    StringBuilder piece = new StringBuilder();
    for (int node = id < size() ? nodes.getInt(id) : ROOT; node != ROOT; ) {
      piece.insert(0, (char) edges.getLong(node));
      node = (int) (edges.getLong(node) >>> Character.SIZE);
    }
    return piece.toString();
  }

  int id(String piece) {
    return idAt(node(piece));
  }

  int node(String prefix) {
    int node = ROOT;
    for (int i = 0; i < prefix.length() && node != NONE; i++) {
      node = child(node, prefix.charAt(i));
    }
    return node;
  }

  int child(int node, char unit) {
    return children.get(edge(node, unit));
  }

  int idAt(int node) {
    return node == NONE ? NONE : ids.getInt(node);
  }

  /** The longest allowed piece that continues {@code node} with the text at {@code from}. */
  @Nullable Match longest(int node, String text, int from, IntPredicate allowed) {
    int id = NONE;
    int end = from;
    for (int i = from, at = node; i < text.length() && at != NONE; i++) {
      at = child(at, text.charAt(i));
      if (idAt(at) != NONE && allowed.test(idAt(at))) {
        id = idAt(at);
        end = i + 1;
      }
    }
    return id == NONE ? null : new Match(id, end);
  }

  record Match(int id, int end) {}

  private static long edge(int node, char unit) {
    return (long) node << Character.SIZE | unit;
  }
}
