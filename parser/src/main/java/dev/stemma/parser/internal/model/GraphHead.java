package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Parameter;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.graph.Edge;
import dev.stemma.parser.internal.graph.GraphCodec;
import dev.stemma.parser.internal.graph.TreeMerge;
import dev.stemma.parser.internal.io.Column;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Partition;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The task of finding enhanced graphs: a sigmoid on every pair (Dozat and Manning, 2018). */
final class GraphHead extends Head {
  static final String NAME = "graph";

  /** The labels' share of the loss. The edges have the rest. */
  private static final float LABEL_SHARE = 0.1f;

  /** About one pair in twenty is an edge. Starting there spares the encoder a first shock. */
  private static final float FIRST_LOGIT = -3;

  /** An untrained model could otherwise ask for the labels of all pairs. */
  private static final int MOST_HEADS = 16;

  /**
   * Besides its tree, a graph has this many edges at most, or one for each word if that is more.
   */
  static final int MOST_EXTRA_EDGES = 256;

  /** A biaffine scorer takes some 40 kB for the labels of one edge. */
  private static final int EDGES_AT_ONCE = 2_048;

  private static final int EDGES_LISTED = 4;
  private static final int LABELS_LISTED = 2;

  private final ArcScorer scorer;
  private final Parameter bias;
  private final GraphLabels known;
  private final Object2IntMap<String> indices = new Object2IntOpenHashMap<>();
  private final int[] rootLabels;
  private final int[] otherLabels;
  private final Map<String, int[]> subtypes = new HashMap<>();

  /** An edge by the rows of its words, and whether its own score chose it or only the tree did. */
  record Candidate(int head, int dependent, boolean chosen) {}

  GraphHead(int hidden, ModelSettings settings, GraphLabels known) {
    this.scorer = add("", ArcScorer.of(hidden, settings, known.labels().size()));
    this.bias = bias("bias", Initializer.constant(FIRST_LOGIT), 1, 1);
    this.known = known;
    this.rootLabels = known.labels().candidates(true);
    this.otherLabels = known.labels().candidates(false);
    IntStream.of(otherLabels)
        .boxed()
        .collect(Collectors.groupingBy(label -> relationOf(known.labels().names().get(label))))
        .forEach(
            (relation, some) ->
                subtypes.put(relation, some.stream().mapToInt(label -> label).toArray()));
    known.labels().names().forEach(label -> indices.put(label, indices.size()));
  }

  static @Nullable Head of(int hidden, ModelSettings settings, Lexicon lexicon) {
    GraphLabels known = settings.graph();
    return known == null ? null : new GraphHead(hidden, settings, known);
  }

  @Override
  String name() {
    return NAME;
  }

  @Override
  Task task() {
    return Task.GRAPH;
  }

  @Override
  Set<Column> columns() {
    return Set.of(Column.DEPS);
  }

  /** It joins the tree, and fills its labels from the tags. */
  @Override
  boolean readsOthers() {
    return true;
  }

  /** Summed over the words that have an edge. */
  @Override
  Var loss(Words words, List<Sentence> gold) {
    Offsets sentences = words.sentences();
    int columns = sentences.longest();
    float[] isEdge = new float[sentences.total() * columns];
    Arrays.fill(isEdge, Losses.SKIP);
    List<Candidate> edges = new ArrayList<>();
    IntArrayList labels = new IntArrayList();
    for (int s = 0; s < gold.size(); s++) {
      int root = sentences.start(s);
      for (Edge edge : GraphCodec.encode(gold.get(s))) {
        int first = (root + edge.dependent()) * columns;
        if (isEdge[first] == Losses.SKIP) {
          Arrays.fill(isEdge, first, first + sentences.length(s), 0);
        }
        isEdge[first + edge.head()] = 1;
        edges.add(new Candidate(root + edge.head(), root + edge.dependent(), true));
        labels.add(
            GraphCodec.backOff(edge.label(), indices::containsKey)
                .map(indices::getInt)
                .orElse(Losses.SKIP)
                .intValue());
      }
    }
    if (edges.isEmpty()) {
      return Var.full(words.step(), 0, 1, 1);
    }
    Var logits = edges(words);
    Tensor targets = words.step().scope().of(isEdge, sentences.total(), columns);
    Var edgeLoss = logits.with(Losses.binaryCrossEntropy(words.step(), logits.tensor(), targets));
    Var labelLoss = labelsAtOnce(words, edges).crossEntropySum(labels.toIntArray());
    return edgeLoss.mul(1 - LABEL_SHARE).add(labelLoss.mul(LABEL_SHARE));
  }

  @Override
  Runnable draft(BatchParse batch) {
    return batch.wants(this) ? () -> write(batch) : () -> {};
  }

  /** With no tree to join, the best one over the edges' own logits serves. */
  private void write(BatchParse batch) {
    TopScores logits = listEdges(batch.step, batch.words);
    int[] tree = batch.hasTree ? batch.headRows() : logits.bestTrees(batch.rows, batch.algorithm);
    List<List<Candidate>> edges = union(logits, batch.rows, tree);
    List<Candidate> all = edges.stream().flatMap(List::stream).toList();
    int[] labels = bestLabels(batch, all, labelChoices(batch, edges, tree));
    int[] firsts = new int[edges.size()];
    Arrays.setAll(firsts, s -> s == 0 ? 0 : firsts[s - 1] + edges.get(s - 1).size());
    batch
        .sentences()
        .forEach(
            s -> {
              List<Edge> labelled =
                  label(edges.get(s), batch.rows.start(s), e -> labels[firsts[s] + e]);
              batch.results.set(
                  s, GraphCodec.decode(batch.results.get(s), batch.tagged.get(s), labelled));
            });
  }

  /** Most arcs of the tree have one choice, and only the other edges are scored. */
  private int[] bestLabels(BatchParse batch, List<Candidate> edges, List<int[]> choices) {
    int[] best = choices.stream().mapToInt(labels -> labels[0]).toArray();
    int[] open = IntStream.range(0, best.length).filter(e -> choices.get(e).length > 1).toArray();
    if (open.length > 0) {
      Tensor all =
          labels(batch.step, batch.words, IntStream.of(open).mapToObj(edges::get).toList());
      TopScores scores = TopScores.of(batch.step, LABELS_LISTED, all);
      scores.settle(IntStream.range(0, open.length), row -> choices.get(open[row]));
      for (int row = 0; row < open.length; row++) {
        best[open[row]] = scores.guess(row, choices.get(open[row]));
      }
    }
    return best;
  }

  /** The logit of every pair: [n, the longest sentence]. */
  Var edges(Words words) {
    return scorer.arcs(words).add(bias.in(words.vectors()));
  }

  /** Those logits as short lists, which hold every logit of 0 or more. */
  TopScores listEdges(Step step, Words words) {
    TopScores logits = TopScores.of(step, EDGES_LISTED, edges(words).tensor());
    logits.fetch(words.wordRows().filter(row -> !(logits.ceiling(row) < 0)));
    return logits;
  }

  /**
   * For each edge in turn, the labels that it may have. The tree's own arcs keep their relation.
   */
  private List<int[]> labelChoices(BatchParse batch, List<List<Candidate>> edges, int[] tree) {
    List<int[]> choices = new ArrayList<>();
    for (int s = 0; s < edges.size(); s++) {
      int root = batch.rows.start(s);
      for (Candidate edge : edges.get(s)) {
        int[] any = edge.head == root ? rootLabels : otherLabels;
        if (batch.hasTree && edge.head != root && edge.head == tree[edge.dependent]) {
          int word = edge.dependent - root;
          String label =
              batch.decoding.overGivenTree()
                  ? batch.results.get(s).words().get(word - 1).relation()
                  : batch.drafts.get(s).get(word).label();
          any = subtypes.getOrDefault(relationOf(label), any);
        }
        choices.add(any);
      }
    }
    return choices;
  }

  /** Of a path over an empty node, that of its first step. */
  private static String relationOf(String label) {
    int end = 0;
    while (end < label.length() && label.charAt(end) != ':' && label.charAt(end) != '>') {
      end++;
    }
    return label.substring(0, end);
  }

  /** For each sentence, the edges with a logit of 0 or more, and the arcs of a tree. */
  List<List<Candidate>> union(TopScores logits, Offsets sentences, int[] treeHeadRows) {
    List<List<Candidate>> all = new ArrayList<>();
    for (int s = 0; s < sentences.count(); s++) {
      int root = sentences.start(s);
      List<Candidate> edges = new ArrayList<>();
      List<Candidate> extra = new ArrayList<>();
      Comparator<Candidate> bestFirst =
          Comparator.comparingDouble(edge -> -logits.bound(edge.dependent, edge.head - root));
      for (int row = root + 1; row < sentences.start(s + 1); row++) {

        int inTree = treeHeadRows[row];
        edges.add(new Candidate(inTree, row, logits.bound(row, inTree - root) >= 0));
        int before = extra.size();
        for (int head = known.severalRoots() ? root : root + 1;
            head < sentences.start(s + 1);
            head++) {
          if (head != row && head != inTree && logits.bound(row, head - root) >= 0) {
            extra.add(new Candidate(head, row, true));
          }
        }
        if (extra.size() > before + MOST_HEADS) {
          extra.subList(before, extra.size()).sort(bestFirst);
          extra.subList(before + MOST_HEADS, extra.size()).clear();
        }
      }
      extra.stream()
          .sorted(bestFirst)
          .limit(Math.max(MOST_EXTRA_EDGES, edges.size()))
          .forEach(edges::add);
      edges.sort(Comparator.comparingInt(Candidate::dependent));
      all.add(edges);
    }
    return all;
  }

  /** [edges, labels]. */
  Tensor labels(Step step, Words words, List<Candidate> edges) {
    int atOnce = Math.max(EDGES_AT_ONCE, words.sentences().total());
    if (edges.size() <= atOnce) {
      return labelsAtOnce(words, edges).tensor();
    }
    Tensor scores = step.scope().empty(edges.size(), known.labels().size());
    long done = 0;
    for (List<Candidate> some : Partition.of(edges, _ -> 1, atOnce)) {
      try (Step inner = Step.inference(step.scope().device())) {
        Tensor part = labelsAtOnce(words.in(inner), some).tensor();
        scores.region(done, part.shape()).copyFrom(part);
        done += part.size();
      }
    }
    return scores;
  }

  private Var labelsAtOnce(Words words, List<Candidate> edges) {
    return scorer.labels(
        words,
        edges.stream().mapToInt(Candidate::dependent).toArray(),
        edges.stream().mapToInt(Candidate::head).toArray());
  }

  /** Labels the edges of the sentence at row {@code root}. */
  List<Edge> label(List<Candidate> candidates, int root, IntUnaryOperator labelOfEdge) {
    List<Edge> edges = new ArrayList<>();
    Set<Edge> unchosen = new HashSet<>();
    for (Candidate candidate : candidates) {
      int label = labelOfEdge.applyAsInt(edges.size());
      edges.add(
          new Edge(
              candidate.head - root,
              candidate.dependent - root,
              known.labels().names().get(label)));
      if (!candidate.chosen) {
        unchosen.add(edges.getLast());
      }
    }
    return TreeMerge.withoutReplacedArcs(edges, unchosen);
  }
}
