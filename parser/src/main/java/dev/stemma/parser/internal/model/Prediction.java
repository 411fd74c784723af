package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Step;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.graph.Edge;
import dev.stemma.parser.internal.graph.GraphCodec;
import dev.stemma.parser.internal.tags.Tags;
import dev.stemma.parser.internal.ud.Choice;
import dev.stemma.parser.internal.ud.Draft;
import dev.stemma.parser.internal.ud.Repair;
import dev.stemma.parser.internal.ud.UdRule;
import dev.stemma.tensor.Offsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One batch on its way from word vectors to annotated sentences. It holds the device only while it
 * scores, so that another thread's batch can use it while this one decodes.
 */
final class Prediction {
  private final Step step;
  private final Words words;
  private final Offsets rows;
  private final Decoding decoding;
  private final TreeAlgorithm algorithm;
  private final List<UdRule> rules;
  private final List<Sentence> seen;
  private final List<Sentence> sentences;

  Prediction(
      Step step, Words words, List<Example> batch, Decoding decoding, ModelSettings settings) {
    this.step = step;
    this.words = words;
    this.rows = words.sentences();
    this.decoding = decoding;
    this.algorithm = Objects.requireNonNullElse(decoding.algorithm(), settings.algorithm());
    this.rules = settings.rules();
    this.seen = batch.stream().map(Example::seen).toList();
    this.sentences = new ArrayList<>(batch.stream().map(Example::sentence).toList());
  }

  List<Sentence> by(Heads heads) {
    GraphHead graph = wants(Task.GRAPH) ? heads.graph() : null;
    // The rules tie the tree to the tags, so both are found whichever is wanted.
    boolean both = graph != null || !rules.isEmpty();
    TreeHead parser = !decoding.overGivenTree() && (both || wants(Task.TREE)) ? heads.tree() : null;
    TagHead tagger = both || wants(Task.TAGS) ? heads.tags() : null;
    TreeHead.Scored tree = parser == null ? null : parser.score(step, words, algorithm);
    TagHead.Scored tags = tagger == null ? null : tagger.score(step, words, seen);

    List<Draft> drafts = drafts(tree, tags);
    if (tree != null && !rules.isEmpty()) {
      repair(drafts, tree, tags);
      // A label was chosen for the arc that its word had before.
      if (tree.moveTo(headRows(drafts))) {
        drafts = drafts(tree, tags);
        repair(drafts, tree, tags);
        tree.moveTo(headRows(drafts));
      }
    }

    if (tree != null && decoding.withScores()) {
      tree.fetch(words.wordRows().toArray());
    }
    if (tags != null) {
      tags.lemmatize(sentences, seen, drafts);
    }
    List<Draft> settled = drafts;
    List<Sentence> tagged = eachSentence(s -> annotate(s, settled.get(s), tree, tagger, tags));
    if (graph != null) {
      findGraphs(graph, tree != null || decoding.overGivenTree() ? headRows(drafts) : null, tagged);
    }
    return sentences;
  }

  /** Fills in a sentence's tree and tags. Returns its forms with the tags that were found. */
  private Sentence annotate(
      int s,
      Draft draft,
      TreeHead.@Nullable Scored tree,
      @Nullable TagHead tagger,
      TagHead.@Nullable Scored tags) {
    // Labels of the graph must not be filled from the input's own tags.
    Sentence bare = Sentence.of(sentences.get(s).forms());
    Sentence tagged = tags == null ? bare : tags.tag(bare, rows.start(s), draft);
    if (tagger != null && wants(Task.TAGS)) {
      sentences.set(s, tagger.copyTags(tagged, sentences.get(s)));
    }
    if (tree != null && wants(Task.TREE)) {
      sentences.set(s, tree.attach(sentences.get(s), rows.start(s), draft, decoding.withScores()));
    }
    return tagged;
  }

  /** Each word's best arc, or else its given one, and its best tags. */
  private List<Draft> drafts(TreeHead.@Nullable Scored tree, TagHead.@Nullable Scored tags) {
    return eachSentence(s -> draft(s, tree, tags));
  }

  private Draft draft(int s, TreeHead.@Nullable Scored tree, TagHead.@Nullable Scored tags) {
    int root = rows.start(s);
    Draft draft = new Draft(rows.length(s) - 1);
    for (Word word : sentences.get(s).words()) {
      int row = root + word.id();
      Tags best = tags == null ? Tags.NONE : tags.best(row);
      draft.set(
          word.id(),
          tree == null
              ? new Draft.Node(word.head(), Tags.ABSENT, best)
              : new Draft.Node(tree.headRow(row) - root, tree.bestLabel(row, root), best));
    }
    return draft;
  }

  private void repair(List<Draft> drafts, TreeHead.Scored tree, TagHead.@Nullable Scored tags) {
    boolean projective = algorithm == TreeAlgorithm.EISNER;
    List<Repair> repairs =
        eachSentence(
            s ->
                new Repair(
                    drafts.get(s), rules, new Alternatives(rows.start(s), tree, tags), projective));
    List<int[]> suspects =
        eachSentence(
            s -> repairs.get(s).suspects().distinct().map(w -> rows.start(s) + w).toArray());
    int[] all = suspects.stream().flatMapToInt(IntStream::of).toArray();
    tree.fetch(all);
    if (tags != null) {
      tags.fetch(all);
    }
    numbers().filter(s -> suspects.get(s).length > 0).forEach(s -> repairs.get(s).run());
  }

  private record Alternatives(int root, TreeHead.Scored tree, TagHead.@Nullable Scored tagger)
      implements Repair.Alternatives {
    @Override
    public double arcScore(int word, int head) {
      return tree.arcScore(root + word, head);
    }

    @Override
    public List<Choice<String>> labels(int word) {
      return tree.labels(root + word, root);
    }

    @Override
    public List<Choice<Tags>> tags(int word) {
      return tagger == null
          ? List.of(new Choice<>(Tags.NONE, 0))
          : tagger.alternatives(root + word);
    }
  }

  /** With no tree to join, the best one over the edges' own logits serves. */
  private void findGraphs(GraphHead graph, int @Nullable [] headRows, List<Sentence> tagged) {
    ShortLists logits = graph.listEdges(step, words);
    List<List<GraphHead.Candidate>> edges =
        graph.union(logits, rows, headRows == null ? logits.bestTrees(rows, algorithm) : headRows);
    ShortLists labels = graph.listLabels(step, words, edges);
    int[] firsts = new int[edges.size()];
    Arrays.setAll(firsts, s -> s == 0 ? 0 : firsts[s - 1] + edges.get(s - 1).size());
    numbers()
        .forEach(
            s -> {
              List<Edge> labelled = graph.label(edges.get(s), rows.start(s), labels, firsts[s]);
              sentences.set(s, GraphCodec.decode(sentences.get(s), tagged.get(s), labelled));
            });
  }

  /** The row of each word's head. A root's own entry points at itself. */
  private int[] headRows(List<Draft> drafts) {
    return IntStream.range(0, drafts.size())
        .flatMap(
            s ->
                IntStream.range(0, rows.length(s))
                    .map(w -> rows.start(s) + drafts.get(s).get(w).head()))
        .toArray();
  }

  private boolean wants(Task task) {
    return decoding.tasks().contains(task);
  }

  private IntStream numbers() {
    return HostWork.over(step, IntStream.range(0, sentences.size()));
  }

  private <T> List<T> eachSentence(IntFunction<T> work) {
    return numbers().mapToObj(work).toList();
  }
}
