package dev.stemma.transformer.internal.task;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.internal.model.Config;
import dev.stemma.transformer.internal.model.Head;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** An encoder with a head that gives labels, to sequences or to tokens. */
public final class ClassifierModel {
  /** These all call their last layer "classifier", so its name and shape prove nothing. */
  private static final Pattern CLASSIFIERS =
      Pattern.compile(".*For(SequenceClassification|TokenClassification|MultipleChoice)");

  public final TaskModel model;
  public final Labels labels;
  public final Head head;
  public final Scoring scoring;
  private final Optional<String> otherTask;
  private final boolean fitsCheckpoint;

  private ClassifierModel(TaskModel model, Head.Kind kind, Labels labels) {
    this.model = model;
    this.labels = labels;
    Config config = model.backbone.config;
    int count = labels.names().size();
    head = new Head(kind, model.backbone, model.parameters().names(), count);
    otherTask =
        config
            .get("architectures")
            .valueStream()
            .map(JsonNode::asText)
            .filter(name -> CLASSIFIERS.matcher(name).matches() && !name.endsWith(kind.suffix))
            .findFirst();
    fitsCheckpoint = otherTask.isEmpty() && labels.names().equals(Labels.read(config).names());
    scoring = fitsCheckpoint ? Scoring.of(config, count) : Scoring.usual(count);
  }

  /** Every weight comes from the checkpoint. */
  public static ClassifierModel load(Device device, String nameOrFolder, Head.Kind kind) {
    TaskModel model = new TaskModel(device, Checkpoint.open(nameOrFolder));
    ClassifierModel loaded = new ClassifierModel(model, kind, Labels.read(model.backbone.config));
    model.load(weights -> loaded.requireHead(nameOrFolder, weights));
    model.freeze();
    return loaded;
  }

  /** The head's layers are new where the checkpoint lacks them, or has them for other labels. */
  public static ClassifierModel forTraining(
      Device device, String nameOrFolder, Head.Kind kind, List<String> labels, long seed) {
    Labels checked = Labels.of(labels);
    TaskModel model = new TaskModel(device, Checkpoint.open(nameOrFolder));
    ClassifierModel created = new ClassifierModel(model, kind, checked);
    synchronized (device) {
      try (Parameters fresh = new Parameters(device)) {
        String output = new Head(kind, model.backbone, fresh.names(), labels.size()).output + ".";
        fresh.initialize(seed);
        model.load(
            weights ->
                new AmendedTensors(
                    weights,
                    fresh.valuesByName(),
                    name -> !created.fitsCheckpoint && name.startsWith(output)));
      }
    }
    return created;
  }

  public void save(Path folder) {
    ObjectNode config = model.backbone.savedConfig();
    config.putArray("architectures").add(head.className);
    labels.writeTo(config);
    if (!fitsCheckpoint) {
      config.remove("problem_type");
    }
    model.save(folder, config, Map.of());
  }

  private NamedTensors requireHead(String name, NamedTensors weights) {
    if (otherTask.isPresent() || !weights.names().contains(head.output + ".weight")) {
      throw new InvalidInputException(
          "%s is %s, not a %s. Name a model for this task, or give it a new head with `forTraining`."
              .formatted(
                  name,
                  otherTask.map(other -> "a " + other).orElse("an encoder with no such head"),
                  head.className));
    }
    return weights;
  }
}
