package dev.stemma.transformer.internal.tokenizer;

import static dev.stemma.transformer.internal.tokenizer.Vocabulary.NONE;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/** The unigram language model (Kudo, 2018): the most probable pieces, by Viterbi's algorithm. */
final class Unigram implements Model {
  /** How far an unknown character scores below the rarest piece. */
  private static final double UNKNOWN_PENALTY = 10;

  private final Vocabulary vocabulary;
  private final double[] scores;
  private final int unknownId;
  private final double unknownScore;

  /** A piece and its log probability. */
  record Entry(String piece, double score) {}

  Unigram(List<Entry> entries, int unknownId) {
    if (unknownId < 0 || unknownId >= entries.size()) {
      throw FileFault.damaged("the unknown piece's id " + unknownId + " is not in the vocabulary");
    }
    this.vocabulary = Vocabulary.of(entries.stream().map(Entry::piece).toList());
    this.scores = entries.stream().mapToDouble(Entry::score).toArray();
    if (!Arrays.stream(scores).allMatch(Double::isFinite)) {
      throw FileFault.damaged("a piece's score is not a finite number");
    }
    this.unknownId = unknownId;
    this.unknownScore = Arrays.stream(scores).min().orElseThrow() - UNKNOWN_PENALTY;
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
    Lattice best = search(word, allowed);
    var ends = new IntArrayList(); // From right to left. A run of unknowns is one piece.
    for (int to = word.length(); to > 0; to = best.starts[to]) {
      if (ends.isEmpty() || best.ids[to] != unknownId || best.ids[ends.topInt()] != unknownId) {
        ends.push(to);
      }
    }
    for (int from = 0; !ends.isEmpty(); ) {
      int to = ends.popInt();
      out.add(best.ids[to], word, from, to);
      from = to;
    }
  }

  private Lattice search(AlignedText word, IntPredicate allowed) {
    Lattice best = new Lattice(word.length());
    for (int from = 0; from < word.length(); from = word.next(from)) {
      boolean knownCharacter = false;
      for (int i = from, node = Vocabulary.ROOT; i < word.length() && node != NONE; i++) {
        node = vocabulary.child(node, word.string().charAt(i));
        int id = vocabulary.idAt(node);
        if (id != NONE && allowed.test(id)) {
          best.offer(id, scores[id], from, i + 1);
          knownCharacter |= i + 1 == word.next(from);
        }
      }
      if (!knownCharacter) {
        best.offer(unknownId, unknownScore, from, word.next(from));
      }
    }
    return best;
  }

  /** For each position, the best path that ends there: its score and its last piece. */
  private static final class Lattice {
    final double[] totals;
    final int[] starts;
    final int[] ids;

    Lattice(int length) {
      totals = new double[length + 1];
      starts = new int[length + 1];
      ids = new int[length + 1];
      Arrays.fill(ids, NONE);
    }

    void offer(int id, double score, int from, int to) {
      double total = totals[from] + score;
      if (ids[to] == NONE || total > totals[to]) {
        totals[to] = total;
        starts[to] = from;
        ids[to] = id;
      }
    }
  }
}
