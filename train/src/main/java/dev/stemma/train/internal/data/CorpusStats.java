package dev.stemma.train.internal.data;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.Task;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.graph.Edge;
import dev.stemma.parser.internal.graph.Graph;
import dev.stemma.parser.internal.graph.GraphCodec;
import dev.stemma.parser.internal.model.GraphLabels;
import dev.stemma.parser.internal.model.Labels;
import dev.stemma.parser.internal.segment.Misc;
import dev.stemma.parser.internal.tags.Tagsets;
import dev.stemma.parser.internal.tags.Typography;
import dev.stemma.parser.internal.ud.UdRule;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.files.Sha256;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one pass over a corpus finds for some tasks: its size, its labels and its checksum. */
public final class CorpusStats {
  /** Each enhanced label costs 10,000 weights. Of more than these, rare subtypes and paths go. */
  private static final int FEW_LABELS = 100;

  private static final int FEWEST_USES = 3;

  private final Set<Task> wanted;
  private final Set<Task> found = EnumSet.noneOf(Task.class);
  private final Sha256 content = new Sha256();
  private final LabelUses tree = new LabelUses();
  private final LabelUses graph = new LabelUses();
  private final TagStats tags = new TagStats();
  private final RuleStats rules = new RuleStats();
  private boolean severalRoots;
  private long sentences;
  private long words;
  private @Nullable String checksum;

  CorpusStats(Set<Task> wanted) {
    this.wanted = wanted;
  }

  public static CorpusStats of(List<Sentence> sentences, Set<Task> wanted) {
    CorpusStats stats = new CorpusStats(wanted);
    sentences.forEach(stats::add);
    return stats;
  }

  public static CorpusStats union(CorpusStats first, CorpusStats second) {
    CorpusStats both = new CorpusStats(second.wanted);
    both.add(first);
    both.add(second);
    return both;
  }

  /** The words that the loss is a mean over: those with a head, or all where there is no tree. */
  public static int countedWords(Sentence sentence) {
    long attached = sentence.words().stream().filter(word -> word.head() != Word.NO_HEAD).count();
    return attached > 0 ? (int) attached : sentence.words().size();
  }

  /** Whether a sentence is annotated for a task. */
  public static boolean teaches(Sentence sentence, Task task) {
    return switch (task) {
      case TREE -> sentence.words().stream().anyMatch(word -> word.head() != Word.NO_HEAD);
      case GRAPH -> Graph.isIn(sentence);
      case TAGS -> TagStats.isIn(sentence);
      case SEGMENT ->
          sentence.comment("text").isPresent()
              || !sentence.multiwordTokens().isEmpty()
              || sentence.words().stream().anyMatch(word -> !Misc.hasSpaceAfter(word.misc()));
    };
  }

  public long sentences() {
    return sentences;
  }

  public long words() {
    return words;
  }

  /** The wanted tasks that the data has. A tree or a graph needs an arc from the root. */
  public Set<Task> tasks() {
    Set<Task> tasks = EnumSet.copyOf(found);
    tasks.removeIf(
        task -> (task == Task.TREE && !tree.hasRoot()) || (task == Task.GRAPH && !graph.hasRoot()));
    return tasks;
  }

  /** Tells data apart by what the tasks read, whatever its files' names and encodings. */
  public String summary() {
    return "%d sentences with checksum %.16s".formatted(sentences, checksum());
  }

  public @Nullable Labels labels() {
    return tree.hasRoot() ? tree.labels((_, _) -> true) : null;
  }

  public List<UdRule> rules() {
    return rules.kept();
  }

  public @Nullable Tagsets tagsets() {
    return found.contains(Task.TAGS) ? tags.tagsets() : null;
  }

  public @Nullable GraphLabels graphLabels() {
    return graph.hasRoot()
        ? new GraphLabels(
            graph.labels(
                (label, uses) ->
                    graph.size() <= FEW_LABELS || uses >= FEWEST_USES || label.matches("[^:>]*")),
            severalRoots)
        : null;
  }

  private String checksum() {
    if (checksum == null) {
      checksum = content.finish();
    }
    return checksum;
  }

  void add(Sentence sentence) {
    sentences++;
    words += sentence.words().size();
    sentence
        .words()
        .forEach(w -> content.add(w.form() + "\t" + w.head() + "\t" + w.relation() + "\n"));
    content.add("\n");
    for (Task task : Task.values()) {
      if (wanted.contains(task) && teaches(sentence, task)) {
        found.add(task);
        switch (task) {
          case TREE -> addTree(sentence);
          case GRAPH -> addGraph(GraphCodec.encode(sentence));
          case TAGS -> addTags(sentence);
          case SEGMENT -> content.add(SurfaceToken.text(sentence) + Paragraphs.startsOne(sentence));
        }
      }
    }
  }

  private void addTree(Sentence sentence) {
    rules.add(sentence);
    for (Word word : sentence.words()) {
      if (word.head() != Word.NO_HEAD) {
        tree.add(word.relation(), word.head() == 0);
      }
    }
  }

  private void addGraph(List<Edge> edges) {
    for (Edge edge : edges) {
      graph.add(edge.label(), edge.head() == 0);
      content.add(edge.head() + "\t" + edge.dependent() + "\t" + edge.label() + "\n");
    }
    severalRoots |=
        edges.stream().filter(edge -> edge.head() == 0 && !GraphCodec.isPath(edge)).count() > 1;
  }

  private void addTags(Sentence sentence) {
    tags.add(Typography.fold(sentence));
    sentence
        .words()
        .forEach(
            w -> content.add(String.join("\t", w.lemma(), w.upos(), w.xpos(), w.features(), "")));
  }

  private void add(CorpusStats other) {
    sentences += other.sentences;
    words += other.words;
    content.add(other.checksum());
    found.addAll(other.found);
    tree.addAll(other.tree);
    graph.addAll(other.graph);
    tags.addAll(other.tags);
    rules.addAll(other.rules);
    severalRoots |= other.severalRoots;
  }

  /** Refuses data that lacks a task. */
  public void require(Task task, List<Path> files) {
    if (!tasks().contains(task)) {
      String problem =
          switch (task) {
            case TREE ->
                "no sentence has a tree, with HEAD 0 on one word. Give a treebank, or parse the text with 'stemma parse' first.";
            case GRAPH ->
                "no sentence has an enhanced graph in DEPS. Leave 'graph' out of `tasks`.";
            case TAGS -> "no word has a lemma, a tag or features. Leave 'tags' out of `tasks`.";
            case SEGMENT ->
                "no sentence has a '# text' comment, a multiword token or SpaceAfter=No, so its raw text is unknown. Leave 'segment' out of `tasks`.";
          };
      throw new InvalidInputException(files.getFirst() + ":1: " + problem);
    }
  }
}
