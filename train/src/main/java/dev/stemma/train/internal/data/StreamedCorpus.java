package dev.stemma.train.internal.data;

import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.Item;
import dev.stemma.parser.internal.io.ItemReader;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.tensor.InvalidInputException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Auto-parsed trees, read from their files each time, so that memory does not grow with their
 * number. A malformed one is skipped and counted.
 */
public final class StreamedCorpus implements Corpus {
  private static final int SHUFFLE_BUFFER_WORDS = 100_000;

  private final List<Path> files;
  private final @Nullable Charset charset;
  private final long limit;
  private final CorpusStats stats;
  private long skipped;
  private @Nullable String firstFault;

  /**
   * Takes the first {@code limit} good sentences, for their trees and for these tasks if they have
   * them.
   */
  public StreamedCorpus(List<Path> files, @Nullable Charset charset, long limit, Set<Task> tasks) {
    Set<Task> wanted = EnumSet.of(Task.TREE);
    wanted.addAll(tasks);
    if (wanted.contains(Task.GRAPH)) {
      wanted.add(Task.TAGS);
    }
    wanted.remove(Task.SEGMENT);
    this.stats = new CorpusStats(wanted);
    this.files = List.copyOf(files);
    this.charset = charset;
    this.limit = limit;
    files.forEach(StreamedCorpus::requireFile);
    read(
        tree -> {
          stats.add(tree);
          return true;
        },
        fault -> {
          skipped++;
          firstFault = Objects.requireNonNullElse(firstFault, fault);
        });
    if (stats.sentences() == 0 && firstFault != null) {
      throw new InvalidInputException(firstFault + " No sentence of stage one could be used.");
    }
    stats.require(Task.TREE, files);
  }

  /** Says how many sentences were skipped, if any were. */
  public Optional<String> warning() {
    return Optional.ofNullable(firstFault)
        .map(fault -> "Skipped %d malformed sentence(s). The first: %s".formatted(skipped, fault));
  }

  @Override
  public CorpusStats stats() {
    return stats;
  }

  @Override
  public void shuffled(long seed, Predicate<Sentence> taker) {
    var buffer =
        new ShuffleBuffer<Sentence>(SHUFFLE_BUFFER_WORDS, tree -> tree.words().size(), seed, taker);
    read(buffer::add, _ -> {});
    buffer.drain();
  }

  private static void requireFile(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new InvalidInputException(
          Files.exists(file)
              ? file + ": stage one reads its data more than once. Name plain, .gz or .xz files."
              : file + ": there is no such file. Check the path.");
    }
  }

  private void read(Predicate<Sentence> taker, Consumer<String> faults) {
    long taken = 0;
    for (Path file : files) {
      try (ItemReader reader = Treebanks.open(file, charset)) {
        while (reader.next() instanceof Item.Found found) {
          Sentence tree = treeOf(found, faults);
          if (tree != null && (!taker.test(tree) || ++taken == limit)) {
            return;
          }
        }
      }
    }
  }

  private static @Nullable Sentence treeOf(Item.Found found, Consumer<String> faults) {
    if (found.entry() instanceof Rejected rest && rest.continuation()) {
      return null;
    }
    try {
      Treebanks.check(found);
      if (CorpusStats.teaches(found.sentence(), Task.TREE)) {
        return found.sentence();
      }
      faults.accept(found.place() + ": no word has a head. Parse the sentence first.");
    } catch (InvalidInputException fault) {
      faults.accept(String.valueOf(fault.getMessage()));
    }
    return null;
  }
}
