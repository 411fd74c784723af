package dev.stemma.parser.internal.model;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.stemma.parser.Task;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.internal.tags.TagColumn;
import dev.stemma.parser.internal.tags.Tagsets;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that a parser is made of besides its encoder and its weights. It has a head for each of
 * labels, tags and graph that is present.
 *
 * @param arcSize the width of the biaffine decoder's MLPs for arcs, as labelSize is for labels
 * @param dropout on the heads' MLPs, in training
 * @param algorithm the one to use unless the caller chooses
 * @param labels of the tree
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
    @JsonSetter(nulls = Nulls.SET) @Nullable GraphLabels graph) {
  public ModelSettings {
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
        other.graph);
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
