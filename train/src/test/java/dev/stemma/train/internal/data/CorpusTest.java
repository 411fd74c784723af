package dev.stemma.train.internal.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.train.Toy;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CorpusTest {
  @TempDir Path temp;

  @Test
  void anEpochHasEachTreeOnceInBatchesOfBoundedSize() {
    GoldCorpus gold =
        new GoldCorpus(List.of(Toy.treebank(temp.resolve("gold"), 70, 1)), null, Set.of());
    Path autoFile = Toy.treebank(temp.resolve("auto"), 30, 2);
    List<Sentence> auto = Treebanks.read(List.of(autoFile), null);
    Corpus streamed = new StreamedCorpus(List.of(autoFile), null, Long.MAX_VALUE, Set.of());

    assertEpochs(gold, gold.trees());
    assertEpochs(streamed, auto);
    assertEpochs(
        new UnionCorpus(streamed, gold),
        Stream.concat(auto.stream(), gold.trees().stream()).toList());
  }

  @Test
  void stageOneSkipsAndCountsWhatGoldDataIsRefusedFor() throws IOException {
    String good = Files.readString(Toy.treebank(temp.resolve("good"), 5, 1));
    String cycle = "1\ta\t_\t_\t_\t_\t1\tdep\t_\t_\n\n";
    String narrow = "1\ta\t_\n\n";
    Path packed = temp.resolve("auto.conllu.gz");
    try (OutputStream zip = new GZIPOutputStream(Files.newOutputStream(packed))) {
      zip.write((cycle + good + narrow).getBytes(StandardCharsets.UTF_8));
    }
    List<Path> files = List.of(packed, temp.resolve("good"));

    StreamedCorpus all = new StreamedCorpus(files, null, Long.MAX_VALUE, Set.of());

    assertThat(all.stats().sentences()).isEqualTo(10);
    assertThat(all.warning().orElseThrow())
        .contains("Skipped 2", "auto.conllu.gz:1: the heads form a cycle");
    assertThat(epoch(new StreamedCorpus(files, null, 7, Set.of()), 0)).hasSize(7);
    assertThatThrownBy(() -> new GoldCorpus(files, null, Set.of())).hasMessageContaining("cycle");
  }

  @Test
  void dataWithNoTreesIsRefused() throws IOException {
    List<Path> files =
        List.of(Files.writeString(temp.resolve("bare"), "1\ta\t_\t_\t_\t_\t_\t_\t_\t_\n"));

    assertThatThrownBy(() -> new GoldCorpus(files, null, Set.of()))
        .hasMessageContaining("bare:1: no sentence has a tree");
    assertThatThrownBy(() -> new StreamedCorpus(files, null, 9, Set.of()))
        .hasMessageContaining("bare:1: no word has a head");
  }

  @Test
  void theShuffleBufferHoldsNoMoreThanItsCapacity() {
    List<Sentence> taken = new ArrayList<>();
    var buffer = new ShuffleBuffer<Sentence>(50, tree -> tree.words().size(), 1, taken::add);
    for (int added = 1; added <= 500; added++) {
      buffer.add(Sentence.of(List.of("a" + added)));
      assertThat(added - taken.size()).isEqualTo(Math.min(added, 50));
    }
    buffer.drain();

    assertThat(taken).hasSize(500).doesNotHaveDuplicates();
  }

  @Test
  void aLabelBelongsToTheRootWhereItMostlyStands() {
    Word root = Word.of(1, "a").withArc(0, "root");
    Sentence clean =
        Sentence.of(List.of("a")).withWords(List.of(root, Word.of(2, "b").withArc(1, "dep")));
    Sentence noisy =
        clean.withWords(List.of(root.withArc(0, "dep"), Word.of(2, "b").withArc(1, "root")));

    assertThat(CorpusStats.of(List.of(clean, clean, noisy), Set.of(Task.TREE)).labels().roots())
        .containsExactly("root");
  }

  private static void assertEpochs(Corpus corpus, List<Sentence> trees) {
    assertThat(corpus.stats().sentences()).isEqualTo(trees.size());
    assertThat(epoch(corpus, 0))
        .containsExactlyInAnyOrderElementsOf(trees)
        .isEqualTo(epoch(corpus, 0))
        .isNotEqualTo(epoch(corpus, 1));
    for (int wanted : new int[] {999, 3}) {
      List<List<Sentence>> taken = new ArrayList<>();
      new CorpusBatches(corpus, BatchSize.ofWords(1), 1)
          .forEach(0, batch -> taken.add(batch) && taken.size() < wanted);
      assertThat(taken).hasSize(Math.min(wanted, trees.size()));
    }
  }

  private static List<Sentence> epoch(Corpus corpus, int epoch) {
    List<Sentence> seen = new ArrayList<>();
    new CorpusBatches(corpus, BatchSize.ofWords(20), 1)
        .forEach(
            epoch,
            batch -> {
              assertThat(CorpusStats.of(batch, Set.of(Task.TREE)).words()).isBetween(1L, 20L);
              return seen.addAll(batch);
            });
    return seen;
  }
}
