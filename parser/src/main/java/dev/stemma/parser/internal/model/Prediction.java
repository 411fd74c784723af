package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Step;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.graph.Edge;
import dev.stemma.parser.internal.graph.GraphCodec;
import dev.stemma.tensor.Offsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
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
  private final List<Sentence> sentences;

  Prediction(Step step, Words words, List<Sentence> input, Decoding decoding, TreeAlgorithm usual) {
    this.step = step;
    this.words = words;
    this.rows = words.sentences();
    this.decoding = decoding;
    this.algorithm = Objects.requireNonNullElse(decoding.algorithm(), usual);
    this.sentences = new ArrayList<>(input);
  }

  List<Sentence> by(Heads heads) {
    GraphHead graph = wants(Task.GRAPH) ? heads.graph() : null;
    int[] headRows = decoding.overGivenTree() ? givenHeadRows() : null;
    if (headRows == null && heads.tree() != null && (wants(Task.TREE) || graph != null)) {
      headRows = findTrees(heads.tree());
    }
    // Labels of the graph must not be filled from the input's own tags.
    List<Sentence> bare =
        sentences.stream()
            .map(sentence -> Sentence.of(sentence.forms()))
            .collect(Collectors.toCollection(ArrayList::new));
    TagHead tagger = heads.tags();
    if (tagger != null && (wants(Task.TAGS) || graph != null)) {
      TagHead.Scored scored = onDevice(() -> tagger.score(step, words, sentences));
      for (int s = 0; s < sentences.size(); s++) {
        bare.set(s, tagger.tag(bare.get(s), rows.start(s), scored));
        if (wants(Task.TAGS)) {
          sentences.set(s, tagger.copyTags(bare.get(s), sentences.get(s)));
        }
      }
    }
    if (graph != null) {
      findGraphs(graph, headRows, bare);
    }
    return sentences;
  }

  private int[] findTrees(TreeHead tree) {
    ScoreTable arcs = onDevice(() -> tree.scoreArcs(step, words));
    int[] headRows = TreeHead.decodeHeads(arcs, rows, algorithm);
    if (wants(Task.TREE)) {
      ScoreTable labels = onDevice(() -> tree.scoreLabels(step, words, headRows));
      for (int s = 0; s < sentences.size(); s++) {
        sentences.set(
            s,
            tree.attach(
                sentences.get(s),
                rows.start(s),
                headRows,
                labels,
                decoding.withScores() ? arcs : null));
      }
    }
    return headRows;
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

  private int[] givenHeadRows() {
    int[] headRows = new int[rows.total()];
    for (int s = 0; s < sentences.size(); s++) {
      for (Word word : sentences.get(s).words()) {
        headRows[rows.start(s) + word.id()] = rows.start(s) + word.head();
      }
    }
    return headRows;
  }

  private boolean wants(Task task) {
    return decoding.tasks().contains(task);
  }

  private <T> T onDevice(Supplier<T> work) {
    return DeviceTurn.take(step, work);
  }
}
