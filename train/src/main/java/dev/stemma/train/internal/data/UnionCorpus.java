package dev.stemma.train.internal.data;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.tags.Lexicon;
import java.util.List;
import java.util.function.Predicate;

/** Auto-parsed trees, with gold ones spread evenly among them. */
public final class UnionCorpus implements Corpus {
  private final Corpus autoParsed;
  private final GoldCorpus gold;
  private final CorpusStats stats;

  public UnionCorpus(Corpus autoParsed, GoldCorpus gold) {
    this.autoParsed = autoParsed;
    this.gold = gold;
    this.stats = CorpusStats.union(autoParsed.stats(), gold.stats());
  }

  @Override
  public CorpusStats stats() {
    return stats;
  }

  @Override
  public Lexicon lexicon() {
    return gold.lexicon();
  }

  @Override
  public void shuffled(long seed, Predicate<Sentence> taker) {
    List<Sentence> goldTrees = gold.inOrder(seed);
    long total = autoParsed.stats().sentences();
    autoParsed.shuffled(
        seed,
        new Predicate<>() {
          private long autoGiven;
          private int goldGiven;

          @Override
          public boolean test(Sentence tree) {
            long goldDue = Math.min(++autoGiven, total) * goldTrees.size() / total;
            boolean wanted = taker.test(tree);
            while (wanted && goldGiven < goldDue) {
              wanted = taker.test(goldTrees.get(goldGiven++));
            }
            return wanted;
          }
        });
  }
}
