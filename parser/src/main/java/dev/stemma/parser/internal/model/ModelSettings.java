package dev.stemma.parser.internal.model;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.stemma.parser.Task;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.internal.tags.TagColumn;
import dev.stemma.parser.internal.tags.Tagsets;
import dev.stemma.parser.internal.ud.UdRule;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * All that a parser is made of besides its encoder and its weights. It has a head for each of
 * labels, tags and graph that is present.
 *
 * @param arcSize the width of the biaffine decoder's MLPs for arcs, as labelSize is for labels
 * @param dropout on the heads' MLPs, in training
 * @param algorithm the one to use unless the caller chooses
 * @param labels of the tree
 * @param foldsTypography false in a model of format 1
 * @param rules those that its data keeps, and so its parses
 */
public record ModelSettings(
    Decoder decoder,
    Pooling pooling,
    int arcSize,
    int labelSize,
    float dropout,
    TreeAlgorithm algorithm,
    @JsonSetter(nulls = Nulls.SET) @Nullable Labels labels,
    @JsonSetter(nulls = Nulls.SET) @Nullable Tagsets tags,
    @JsonSetter(nulls = Nulls.SET) @Nullable GraphLabels graph,
    @JsonSetter(nulls = Nulls.AS_EMPTY) boolean foldsTypography,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<UdRule> rules) {
  public ModelSettings {
    rules = List.copyOf(rules);
    long mostLabels =
        Math.max(labels == null ? 0 : labels.size(), graph == null ? 0 : graph.labels().size());
    if (arcSize < 1 || labelSize < 1 || mostLabels * (labelSize + 1L) > Integer.MAX_VALUE) {
      throw new IllegalArgumentException("arc_size or label_size is out of range");
    }
    if (!(dropout >= 0 && dropout < 1)) {
      throw new IllegalArgumentException("dropout is out of range");
    }
    if (labels == null && tags == null && graph == null) {
      throw new IllegalArgumentException("there are no labels, tags or graph");
    }
  }

  /** A new model that keeps no rules. */
  public ModelSettings(
      Decoder decoder,
      Pooling pooling,
      int arcSize,
      int labelSize,
      float dropout,
      TreeAlgorithm algorithm,
      @Nullable Labels labels,
      @Nullable Tagsets tags,
      @Nullable GraphLabels graph) {
    this(
        decoder, pooling, arcSize, labelSize, dropout, algorithm, labels, tags, graph, true,
        List.of());
  }

  /** This shape, with the other's heads and outputs. */
  public ModelSettings withOutputsOf(ModelSettings other, float otherDropout) {
    return new ModelSettings(
        decoder,
        pooling,
        arcSize,
        labelSize,
        otherDropout,
        algorithm,
        other.labels,
        other.tags,
        other.graph,
        other.foldsTypography,
        other.rules);
  }

  /**
   * These settings, with an older model's labels, tags and lemma rules too.
   *
   * @param allHeads whether heads and columns that only the older one has stay too
   */
  public ModelSettings union(ModelSettings old, boolean allHeads) {
    return new ModelSettings(
        decoder,
        pooling,
        arcSize,
        labelSize,
        dropout,
        algorithm,
        union(labels, old.labels, allHeads, Labels::union),
        union(tags, old.tags, allHeads, (own, theirs) -> own.union(theirs, allHeads)),
        union(
            graph,
            old.graph,
            allHeads,
            (own, theirs) ->
                new GraphLabels(
                    own.labels().union(theirs.labels()),
                    own.severalRoots() || theirs.severalRoots())),
        foldsTypography,
        labels == null && allHeads ? old.rules : rules);
  }

  private static <T> @Nullable T union(
      @Nullable T own, @Nullable T old, boolean evenIfAbsent, BinaryOperator<T> both) {
    if (own == null) {
      return evenIfAbsent ? old : null;
    }
    return old == null ? own : both.apply(own, old);
  }

  public Set<Task> tasks() {
    Set<Task> tasks = EnumSet.noneOf(Task.class);
    if (labels != null) {
      tasks.add(Task.TREE);
    }
    if (tags != null) {
      tasks.add(Task.TAGS);
    }
    if (graph != null) {
      tasks.add(Task.GRAPH);
    }
    return tasks;
  }

  /** What the outputs of each layer stand for, by its name. Each has an equal block of rows. */
  public Map<String, List<?>> outputsByLayer() {
    Map<String, List<?>> outputs = new HashMap<>();
    if (labels != null) {
      outputs.put(TreeHead.NAME + "." + ArcScorer.PER_LABEL, labels.names());
    }
    if (graph != null) {
      outputs.put(GraphHead.NAME + "." + ArcScorer.PER_LABEL, graph.labels().names());
    }
    if (tags != null) {
      for (TagColumn column : TagColumn.values()) {
        outputs.put(TagHead.NAME + "." + TagHead.nameOf(column), tags.of(column));
      }
      outputs.put(TagHead.NAME + "." + TagHead.LEMMAS, tags.lemmas());
    }
    return outputs;
  }
}
