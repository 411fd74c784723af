package dev.stemma.bench.table;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.model.Labels;
import dev.stemma.transformer.Tokenizer;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import java.util.Map;

/** Tokenizes sentences for the peers, so that they get the very pieces that Stemma makes. */
record PeerInput(Tokenizer tokenizer, Labels labels, String encoder) {
  private static final int MOST_PIECES_OF_A_WORD = 20;

  /**
   * A sentence as peer_torch.py reads it.
   *
   * @param root the classification piece's place
   * @param starts each word's first piece, and then the end of the last word
   */
  record Pieces(
      List<Integer> ids,
      int root,
      List<Integer> starts,
      List<Integer> heads,
      List<Integer> labels) {}

  Pieces of(Sentence sentence) {
    IntArrayList ids = new IntArrayList(tokenizer.prefix());
    IntArrayList starts = IntArrayList.of(ids.size());
    boolean classifiesFirst = !ids.isEmpty();
    for (String form : sentence.forms()) {
      int[] pieces = tokenizer.encodeWord(form);
      if (pieces.length == 0) {
        ids.add(tokenizer.unknownId());
      }
      ids.addElements(ids.size(), pieces, 0, Math.min(pieces.length, MOST_PIECES_OF_A_WORD));
      starts.add(ids.size());
    }
    ids.addElements(ids.size(), tokenizer.suffix());
    return new Pieces(
        ids,
        classifiesFirst ? 0 : ids.size() - 1,
        starts,
        sentence.words().stream().map(word -> Math.max(0, word.head())).toList(),
        sentence.words().stream().map(word -> labels.names().indexOf(word.relation())).toList());
  }

  int length(Sentence sentence) {
    return of(sentence).ids().size();
  }

  Map<String, ?> job(String task, List<List<Sentence>> batches) {
    List<List<Pieces>> pieces =
        batches.stream().map(b -> b.stream().map(this::of).toList()).toList();
    return Map.of("task", task, "encoder", encoder, "labels", labels.size(), "batches", pieces);
  }
}
