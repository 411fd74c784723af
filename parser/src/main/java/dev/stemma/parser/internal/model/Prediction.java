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
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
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
    TagHead.Scored tags = tagger == null ? null : onDevice(() -> tagger.score(step, words, seen));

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

    // Labels of the graph must not be filled from the input's own tags.
    List<Sentence> tagged = new ArrayList<>();
    for (int s = 0; s < sentences.size(); s++) {
      Sentence bare = Sentence.of(sentences.get(s).forms());
      tagged.add(tags == null ? bare : tags.tag(bare, seen.get(s), rows.start(s), drafts.get(s)));
      if (tagger != null && wants(Task.TAGS)) {
        sentences.set(s, tagger.copyTags(tagged.get(s), sentences.get(s)));
      }
      if (tree != null && wants(Task.TREE)) {
        sentences.set(
            s, tree.attach(sentences.get(s), rows.start(s), drafts.get(s), decoding.withScores()));
      }
    }
    if (graph != null) {
      findGraphs(graph, tree != null || decoding.overGivenTree() ? headRows(drafts) : null, tagged);
    }
    return sentences;
  }

  /** Each word's best arc, or else its given one, and its best tags. */
  private List<Draft> drafts(TreeHead.@Nullable Scored tree, TagHead.@Nullable Scored tags) {
    List<Draft> drafts = new ArrayList<>();
    for (int s = 0; s < sentences.size(); s++) {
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
      drafts.add(draft);
    }
    return drafts;
  }

  private void repair(List<Draft> drafts, TreeHead.Scored tree, TagHead.@Nullable Scored tags) {
    for (int s = 0; s < drafts.size(); s++) {
      var network = new Alternatives(rows.start(s), tree, tags);
      new Repair(drafts.get(s), rules, network, algorithm == TreeAlgorithm.EISNER).run();
    }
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
    ScoreTable logits = onDevice(() -> new ScoreTable(graph.edges(step, words)));
    List<List<GraphHead.Candidate>> edges =
        graph.union(
            logits,
            rows,
            headRows == null ? TreeHead.decodeHeads(logits, rows, algorithm) : headRows);
    List<GraphHead.Candidate> all = edges.stream().flatMap(List::stream).toList();
    ScoreTable labels = onDevice(() -> new ScoreTable(graph.labels(step, words, all)));
    for (int s = 0, first = 0; s < sentences.size(); first += edges.get(s++).size()) {
      List<Edge> labelled = graph.label(edges.get(s), rows.start(s), labels, first);
      sentences.set(s, GraphCodec.decode(sentences.get(s), tagged.get(s), labelled));
    }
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

  private <T> T onDevice(Supplier<T> work) {
    return DeviceTurn.take(step, work);
  }
}
