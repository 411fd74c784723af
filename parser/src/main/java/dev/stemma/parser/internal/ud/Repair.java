package dev.stemma.parser.internal.ud;

import dev.stemma.parser.internal.tags.Tags;
import it.unimi.dsi.fastutil.ints.IntHeapPriorityQueue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Makes a parse keep the rules. Where one is broken, it changes the head, the label or the tags of
 * that word or of a neighbour in the tree: of the changes that leave fewer faults, the one that the
 * network minds least.
 */
public final class Repair {
  /** The heads, labels and tags that the network could give a word: its best few. */
  public interface Alternatives {
    double arcScore(int word, int head);

    List<Choice<String>> labels(int word);

    List<Choice<Tags>> tags(int word);
  }

  private static final int HEADS_TRIED = 6;

  /** A check of n words costs up to n², and a sentence gets this much. */
  private static final long MOST_WORK = 20_000_000;

  private record Change(int word, Draft.Node node, double loss) {}

  private final Draft tree;
  private final List<UdRule> rules;
  private final Alternatives network;
  private final boolean projective;
  private long checksLeft;

  /**
   * @param projective whether no arc may come to cross another
   */
  public Repair(Draft tree, List<UdRule> rules, Alternatives network, boolean projective) {
    this.tree = tree;
    this.rules = rules;
    this.network = network;
    this.projective = projective;
    this.checksLeft = MOST_WORK / ((long) tree.words() * tree.words());
  }

  public void run() {
    int word = 1;
    while (word <= tree.words() && checksLeft > 0) {
      // A change may have moved a fault to an earlier word. There are fewer each time.
      word = faultsAt(word) > 0 && mend(word) ? 1 : word + 1;
    }
  }

  /** The words whose alternatives it will weigh first: those at fault, and their heads. */
  public IntStream suspects() {
    return IntStream.rangeClosed(1, tree.words())
        .filter(word -> faultsAt(word) > 0)
        .flatMap(word -> IntStream.of(word, tree.head(word)))
        .filter(word -> word > 0);
  }

  private boolean mend(int faulty) {
    int faults = faults();
    List<Change> changes = new ArrayList<>();
    addChanges(faulty, changes);
    if (tree.head(faulty) != 0) {
      addChanges(tree.head(faulty), changes);
    }
    IntStream.rangeClosed(1, tree.words())
        .filter(word -> word != faulty && isCulprit(word, faulty))
        .limit(HEADS_TRIED)
        .forEach(word -> addChanges(word, changes));
    // One of the first few nearly always serves, so the thousands are not sorted.
    IntHeapPriorityQueue best =
        new IntHeapPriorityQueue(
            IntStream.range(0, changes.size()).toArray(),
            (a, b) -> {
              int order = Double.compare(changes.get(a).loss, changes.get(b).loss);
              return order != 0 ? order : a - b;
            });
    while (!best.isEmpty() && checksLeft > 0) {
      Change change = changes.get(best.dequeueInt());
      Draft.Node before = tree.get(change.word);
      tree.set(change.word, change.node);
      checksLeft--;
      if (faultsAt(faulty) == 0
          && faults() < faults
          && !(projective && tree.crosses(change.word))) {
        return true;
      }
      tree.set(change.word, before);
    }
    return false;
  }

  /** A rival for the same head, or a child that bars a tag. */
  private boolean isCulprit(int word, int faulty) {
    return (tree.head(word) == tree.head(faulty) && faultsAt(word) > 0)
        || (tree.head(word) == faulty && tree.relation(word).equals("fixed"));
  }

  private void addChanges(int word, List<Change> changes) {
    Draft.Node now = tree.get(word);
    List<Choice<String>> labels = network.labels(word);
    List<Choice<Tags>> tags = network.tags(word);
    double ownLabel = scoreOf(now.label(), labels);
    double ownTags = scoreOf(now.tags(), tags);
    for (Choice<String> label : labels) {
      double labelLoss = ownLabel - label.score();
      for (Choice<Tags> tag : tags) {
        double loss = labelLoss + ownTags - tag.score();
        changes.add(new Change(word, new Draft.Node(now.head(), label.value(), tag.value()), loss));
      }
    }
    for (int head : otherHeads(word)) {
      double loss = network.arcScore(word, now.head()) - network.arcScore(word, head);
      changes.add(new Change(word, new Draft.Node(head, now.label(), now.tags()), loss));
    }
  }

  /**
   * The best few, the head's head and the words beside it, if the result is a tree with one root.
   */
  private int[] otherHeads(int word) {
    int head = tree.head(word);
    IntStream best =
        IntStream.rangeClosed(1, tree.words())
            .boxed()
            .sorted(Comparator.comparingDouble(other -> -network.arcScore(word, other)))
            .limit(HEADS_TRIED)
            .mapToInt(Integer::intValue);
    return IntStream.concat(best, IntStream.of(tree.head(head), word - 1, word + 1))
        .filter(other -> other > 0 && other <= tree.words() && other != head)
        .filter(other -> !tree.dominates(word, other))
        .distinct()
        .toArray();
  }

  private static <T> double scoreOf(T value, List<Choice<T>> choices) {
    return choices.stream()
        .filter(choice -> choice.value().equals(value))
        .findFirst()
        .orElse(choices.getFirst())
        .score();
  }

  private int faults() {
    int faults = 0;
    for (int word = 1; word <= tree.words(); word++) {
      faults += faultsAt(word);
    }
    return faults;
  }

  private int faultsAt(int word) {
    int faults = 0;
    for (UdRule rule : rules) {
      faults += rule.isBrokenAt(tree, word) ? 1 : 0;
    }
    return faults;
  }
}
