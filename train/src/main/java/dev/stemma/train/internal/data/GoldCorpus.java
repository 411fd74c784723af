package dev.stemma.train.internal.data;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.parser.internal.tags.Lexicon;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One treebank or several, held in memory. Any fault is refused. */
public final class GoldCorpus implements Corpus {
  /** Universal Dependencies names the parts of a treebank alike up to here. */
  private static final Pattern PART = Pattern.compile("-ud-.*");

  private static final int MOST_REPEATS = 10;

  private final List<List<Sentence>> treebanks;
  private final List<Sentence> trees;
  private final CorpusStats stats;
  private final List<Lexicon.Entry> dictionary;

  /**
   * Keeps the sentences that teach one of the tasks. With none asked for, it has all that it can.
   */
  public GoldCorpus(List<Path> files, @Nullable Charset charset, Set<Task> asked) {
    this(files, List.of(), charset, asked);
  }

  public GoldCorpus(
      List<Path> files, List<Path> dictionaries, @Nullable Charset charset, Set<Task> asked) {
    this.dictionary = Dictionaries.read(dictionaries, charset);
    Set<Task> wanted = asked.isEmpty() ? EnumSet.allOf(Task.class) : EnumSet.copyOf(asked);
    if (wanted.contains(Task.GRAPH)) {
      wanted.add(Task.TAGS);
    }
    Map<String, List<Sentence>> byName = new LinkedHashMap<>();
    for (Path file : files) {
      Treebanks.read(List.of(file), charset, wanted).stream()
          .filter(sentence -> wanted.stream().anyMatch(task -> CorpusStats.teaches(sentence, task)))
          .forEach(byName.computeIfAbsent(treebankOf(file), _ -> new ArrayList<>())::add);
    }
    this.treebanks = byName.values().stream().filter(treebank -> !treebank.isEmpty()).toList();
    this.trees = treebanks.stream().flatMap(List::stream).toList();
    this.stats = CorpusStats.of(trees, wanted);
    asked.stream().sorted().forEach(task -> stats.require(task, files));
    if (stats.tasks().isEmpty()) {
      stats.require(Task.TREE, files);
    }
  }

  /** Each sentence once. */
  public List<Sentence> trees() {
    return trees;
  }

  /**
   * The treebanks of one epoch. A small one comes √(the largest's words / its own) times, so that
   * it counts for more than its size and nothing is left out.
   */
  public List<List<Sentence>> sampled() {
    long largest = treebanks.stream().mapToLong(GoldCorpus::words).max().orElseThrow();
    List<List<Sentence>> sampled = new ArrayList<>();
    for (List<Sentence> treebank : treebanks) {
      long repeats = Math.round(Math.sqrt((double) largest / words(treebank)));
      sampled.addAll(Collections.nCopies(Math.clamp(repeats, 1, MOST_REPEATS), treebank));
    }
    return sampled;
  }

  @Override
  public CorpusStats stats() {
    return stats;
  }

  /** The words that the user has added to the treebanks'. */
  public List<Lexicon.Entry> dictionary() {
    return dictionary;
  }

  @Override
  public Lexicon lexicon() {
    return stats.tagsets() == null ? Lexicon.EMPTY : Lexicon.of(trees, dictionary);
  }

  @Override
  public void shuffled(long seed, Predicate<Sentence> taker) {
    for (Sentence tree : inOrder(seed)) {
      if (!taker.test(tree)) {
        return;
      }
    }
  }

  /** An epoch's sentences, in an order that the seed fixes. */
  List<Sentence> inOrder(long seed) {
    return shuffle(sampled().stream().flatMap(List::stream).toList(), seed);
  }

  public static <T> List<T> shuffle(List<T> items, long seed) {
    List<T> order = new ArrayList<>(items);
    Collections.shuffle(order, new SplittableRandom(seed));
    return order;
  }

  private static String treebankOf(Path file) {
    return file.toAbsolutePath().normalize().getParent()
        + "/"
        + PART.matcher(String.valueOf(file.getFileName())).replaceFirst("");
  }

  private static long words(List<Sentence> treebank) {
    return treebank.stream().mapToLong(sentence -> sentence.words().size()).sum();
  }
}
