package dev.stemma.transformer.internal.task;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.internal.model.Config;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The names of a classifier's outputs, in their order. */
public final class ClassLabels {
  private static final int MOST_UNNAMED = 1 << 20;

  private final List<String> names;
  private final Map<String, Integer> indices = new HashMap<>();

  private ClassLabels(List<String> names) {
    this.names = List.copyOf(names);
    for (int i = 0; i < names.size(); i++) {
      indices.putIfAbsent(names.get(i), i);
    }
  }

  static ClassLabels of(List<String> names) {
    ClassLabels labels = new ClassLabels(names);
    if (names.isEmpty() || labels.indices.size() < names.size()) {
      throw new InvalidInputException(
          "Name each label once, and at least one. These are %d labels, of which %d differ."
              .formatted(names.size(), labels.indices.size()));
    }
    return labels;
  }

  static ClassLabels read(Config config) {
    JsonNode byId = config.get("id2label");
    if (byId.isEmpty()) {
      int count = config.integer("num_labels", 2, 1, MOST_UNNAMED);
      return new ClassLabels(IntStream.range(0, count).mapToObj(i -> "LABEL_" + i).toList());
    }
    List<JsonNode> names =
        IntStream.range(0, byId.size()).mapToObj(i -> byId.path(String.valueOf(i))).toList();
    if (!names.stream().allMatch(JsonNode::isValueNode)) {
      throw config.mistaken("id2label", "an object with a name for each number from 0 up");
    }
    return new ClassLabels(names.stream().map(JsonNode::asText).toList());
  }

  public List<String> names() {
    return names;
  }

  public int indexOf(String label) {
    Integer index = indices.get(label);
    if (index == null) {
      throw new InvalidInputException(
          "'%s' is none of the model's %d labels. Give all labels to `forTraining`."
              .formatted(label, names.size()));
    }
    return index;
  }

  void writeTo(ObjectNode config) {
    ObjectNode byId = config.putObject("id2label");
    ObjectNode byName = config.putObject("label2id");
    for (int i = 0; i < names.size(); i++) {
      byId.put(String.valueOf(i), names.get(i));
      byName.put(names.get(i), i);
    }
  }
}
