package dev.stemma.transformer.internal.task;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.TaskHead;
import dev.stemma.transformer.TaskHead.Kind;
import dev.stemma.transformer.internal.model.Backbone;
import dev.stemma.transformer.internal.model.BuiltInHead;
import dev.stemma.transformer.internal.model.LastStates;
import dev.stemma.transformer.internal.model.PoolingMode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A head as the checkpoint has it or, for fine-tuning, new where the checkpoint does not fit. */
public final class CheckpointHead implements TaskLayers {
  /** These may all call their last layer "classifier", so its name and shape prove nothing. */
  private static final Pattern CLASSIFIERS =
      Pattern.compile(".*For((Sequence|Token)Classification|MultipleChoice|QuestionAnswering).*");

  /** What a new head is made from. Only a classifier's and a tagger's have labels. */
  public record Fresh(List<String> labels, long seed) {}

  public final ClassLabels labels;
  public final Scoring scoring;
  private final Backbone backbone;
  private final Parameters parameters;
  private final TaskHead head;
  private final String className;

  /** Null where each piece has logits of its own. */
  private final @Nullable PoolingMode pooling;

  private final boolean hasLabels;
  private final @Nullable Fresh fresh;
  private final Optional<String> otherTask;
  private final boolean fitsCheckpoint;

  public CheckpointHead(
      Backbone backbone, Parameters parameters, Kind kind, @Nullable Fresh fresh) {
    this.backbone = backbone;
    this.parameters = parameters;
    this.fresh = fresh;
    hasLabels = kind == Kind.SEQUENCE || kind == Kind.TOKEN;
    ClassLabels published = ClassLabels.read(backbone.config);
    labels = hasLabels && fresh != null ? ClassLabels.of(fresh.labels()) : published;
    int outputs =
        hasLabels ? labels.names().size() : kind == Kind.ANSWER ? 2 : backbone.vocabulary();
    head = parameters.names().add(BuiltInHead.of(kind, backbone, outputs));
    pooling = kind == Kind.SEQUENCE ? BuiltInHead.pooling(backbone) : null;
    String suffix = BuiltInHead.classSuffix(kind, backbone);
    className = backbone.architecture.className() + suffix;
    otherTask =
        backbone
            .config
            .get("architectures")
            .valueStream()
            .map(JsonNode::asText)
            .filter(name -> CLASSIFIERS.matcher(name).matches() && !name.endsWith(suffix))
            .findFirst();
    fitsCheckpoint = otherTask.isEmpty() && labels.names().equals(published.names());
    scoring = fitsCheckpoint ? Scoring.of(backbone.config, outputs) : Scoring.usual(outputs);
  }

  @Override
  public Var forward(LastStates states, Offsets sequences, int[][] rows) {
    Var x =
        pooling == null
            ? states.rows(Stream.of(rows).flatMapToInt(IntStream::of).toArray())
            : pooling.apply(states, sequences, rows);
    int[] counts = Stream.of(rows).mapToInt(own -> pooling != null ? 1 : own.length).toArray();
    return head.forward(x.over(Offsets.of(x.step().scope(), counts)));
  }

  @Override
  public void load() {
    if (fresh == null) {
      otherTask.ifPresent(other -> refuse("a " + other));
      backbone.load(this::requireHead);
    } else {
      Set<String> stale =
          fitsCheckpoint ? Set.of() : Set.of(head.output() + ".weight", head.output() + ".bias");
      backbone.load(weights -> new AmendedTensors(weights, stale, Map.of()), fresh.seed());
    }
  }

  @Override
  public void save(Path folder, Map<String, Tensor> weights) {
    ObjectNode config = backbone.savedConfig();
    config.putArray("architectures").add(className);
    config.remove(List.of("id2label", "label2id", "num_labels", "_num_labels"));
    if (hasLabels) {
      labels.writeTo(config);
    }
    if (!fitsCheckpoint) {
      config.remove("problem_type");
    }
    backbone.writer.write(folder, config, weights);
  }

  private NamedTensors requireHead(NamedTensors weights) {
    if (parameters.declaredNames().stream()
        .anyMatch(name -> backbone.isHead(name) && !weights.names().contains(name))) {
      refuse("an encoder with no such head");
    }
    return weights;
  }

  private void refuse(String what) {
    throw new InvalidInputException(
        "%s is %s, not a %s. Name a model for this task, or give it a new head with `forTraining`."
            .formatted(backbone.checkpoint, what, className));
  }
}
