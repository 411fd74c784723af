package dev.stemma.train.internal.data;

import dev.stemma.parser.Sentence;
import dev.stemma.train.Batches;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/** A corpus in batches of bounded size. Each epoch's follow from the seed. */
public record CorpusBatches(Corpus corpus, BatchSize size, long seed) implements Batches<Sentence> {
  @Override
  public void forEach(int epoch, Predicate<List<Sentence>> taker) {
    var filler =
        new Predicate<Sentence>() {
          private List<Sentence> batch = new ArrayList<>();
          private long words;
          private boolean wanted = true;

          @Override
          public boolean test(Sentence next) {
            if (words + next.words().size() > size.words() || batch.size() == size.sentences()) {
              handOut();
            }
            batch.add(next);
            words += next.words().size();
            return wanted;
          }

          void handOut() {
            wanted = wanted && (batch.isEmpty() || taker.test(batch));
            batch = new ArrayList<>();
            words = 0;
          }
        };
    corpus.shuffled(new SplittableRandom(seed).nextLong() + epoch, filler);
    filler.handOut();
  }
}
