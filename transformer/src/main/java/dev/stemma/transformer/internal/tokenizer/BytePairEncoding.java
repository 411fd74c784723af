package dev.stemma.transformer.internal.tokenizer;

import static dev.stemma.transformer.internal.tokenizer.Vocabulary.NONE;

import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongHeapPriorityQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Byte-pair encoding (Sennrich et al., 2016): starting from single characters, neighbours are
 * merged in the order of a learned list. A heap of candidate merges keeps a long word at n log n.
 */
final class BytePairEncoding implements Model {
  private final Vocabulary vocabulary;
  private final int unknownId;
  private final boolean fuseUnknown;
  private final Long2IntOpenHashMap ranks = new Long2IntOpenHashMap(); // By pair of ids.
  private final int[] mergedIds; // By rank.

  record Merge(String left, String right) {
    /** Reads two pieces with a space between them. */
    static Merge parse(String line) {
      int space = line.indexOf(' ');
      if (space < 0 || space != line.lastIndexOf(' ')) {
        throw FileFault.damaged("the merge " + FileFault.quote(line) + " is not two pieces");
      }
      return new Merge(line.substring(0, space), line.substring(space + 1));
    }
  }

  /** With no unknown id, characters outside the vocabulary are dropped. */
  BytePairEncoding(Vocabulary vocabulary, List<Merge> merges, int unknownId, boolean fuseUnknown) {
    this.vocabulary = vocabulary;
    this.unknownId = unknownId;
    this.fuseUnknown = fuseUnknown;
    ranks.defaultReturnValue(NONE);
    mergedIds = new int[merges.size()];
    for (int rank = 0; rank < mergedIds.length; rank++) {
      Merge merge = merges.get(rank);
      ranks.put(pack(idInMerge(merge.left()), idInMerge(merge.right())), rank);
      mergedIds[rank] = idInMerge(merge.left() + merge.right());
    }
  }

  private int idInMerge(String piece) {
    int id = vocabulary.id(piece);
    if (id == NONE) {
      throw FileFault.damaged(
          "the merges use " + FileFault.quote(piece) + ", which the vocabulary lacks");
    }
    return id;
  }

  @Override
  public Vocabulary vocabulary() {
    return vocabulary;
  }

  @Override
  public int unknownId() {
    return unknownId;
  }

  @Override
  public void tokenize(AlignedText word, IntPredicate allowed, Pieces out) {
    List<Symbol> symbols = characters(word, allowed);
    var candidates = new LongHeapPriorityQueue(symbols.size()); // By rank, then from the left.
    symbols.forEach(symbol -> offer(symbol, allowed, candidates));
    while (!candidates.isEmpty()) {
      long candidate = candidates.dequeueLong();
      int rank = (int) (candidate >>> Integer.SIZE);
      Symbol left = symbols.get((int) candidate);
      if (rank(left) == rank) { // Otherwise an earlier merge has taken one of the two.
        left.absorbNext(mergedIds[rank]);
        offer(left.previous, allowed, candidates);
        offer(left, allowed, candidates);
      }
    }
    for (Symbol symbol : symbols) {
      if (symbol.id != NONE) {
        out.add(symbol.id, word, symbol.from, symbol.to);
      }
    }
  }

  private List<Symbol> characters(AlignedText word, IntPredicate allowed) {
    List<Symbol> symbols = new ArrayList<>(word.length());
    Symbol last = null;
    for (int i = 0; i < word.length(); i = word.next(i)) {
      int id = vocabulary.id(word.string().substring(i, word.next(i)));
      id = id != NONE && allowed.test(id) ? id : unknownId;
      if (fuseUnknown && id == unknownId && last != null && last.id == unknownId) {
        last.to = word.next(i);
      } else if (id != NONE) {
        last = new Symbol(symbols.size(), id, i, word.next(i), last);
        symbols.add(last);
      }
    }
    return symbols;
  }

  private void offer(
      @Nullable Symbol left, IntPredicate allowed, LongHeapPriorityQueue candidates) {
    if (left != null) {
      int rank = rank(left);
      if (rank != NONE && allowed.test(mergedIds[rank])) {
        candidates.enqueue(pack(rank, left.index));
      }
    }
  }

  /** The rank of the merge of a symbol with the next one. */
  private int rank(Symbol left) {
    return left.next == null ? NONE : ranks.get(pack(left.id, left.next.id));
  }

  private static long pack(int high, int low) {
    return (long) high << Integer.SIZE | low;
  }

  /** A piece so far, linked to its neighbours. */
  private static final class Symbol {
    final int index;
    final int from;
    int to;
    int id; // NONE once it is absorbed.
    @Nullable Symbol previous;
    @Nullable Symbol next;

    Symbol(int index, int id, int from, int to, @Nullable Symbol previous) {
      this.index = index;
      this.id = id;
      this.from = from;
      this.to = to;
      this.previous = previous;
      if (previous != null) {
        previous.next = this;
      }
    }

    void absorbNext(int mergedId) {
      Symbol right = Objects.requireNonNull(next);
      id = mergedId;
      to = right.to;
      next = right.next;
      if (next != null) {
        next.previous = this;
      }
      right.id = NONE;
      right.next = null;
    }
  }
}
