package dev.stemma.train.internal.experiment;

import dev.stemma.parser.Task;
import dev.stemma.train.internal.Method;
import dev.stemma.train.internal.Pretraining;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One point of the grid, and one row of the report.
 *
 * @param system its name in the spec, or empty
 * @param settings as the spec spells them, without those that have no effect on it
 * @param encoder if absent, each treebank's own
 * @param method with any seed
 * @param apart whether the graph has a model of its own
 * @param multilingual whether it learns from all the spec's treebanks before its own
 */
record Variant(
    String system,
    Map<String, String> settings,
    @Nullable String encoder,
    Method method,
    boolean apart,
    boolean multilingual,
    @Nullable StageOne stageOne) {
  /** The settings that mean something only with a teacher. */
  static final List<String> STAGE_ONE_KEYS =
      List.of("teacher", "pretrain-sentences", "pretrain-decoder", "transfer", "stage-two");

  /**
   * A variant's first stage.
   *
   * @param hasOwnSeed whether the method's seed holds for all runs, which then share the stage
   * @param isLast whether its own parser is scored, with no stage two
   */
  record StageOne(Pretraining data, Method method, boolean hasOwnSeed, boolean isLast) {}

  /** That of its one model, or those of its tree's and its graph's. */
  List<Method> methods() {
    if (!apart) {
      return List.of(method);
    }
    Set<Task> others = EnumSet.copyOf(method.tasks());
    others.removeAll(Set.of(Task.GRAPH, Task.TAGS));
    return List.of(method.withTasks(others), method.withTasks(Set.of(Task.GRAPH)));
  }

  boolean segments() {
    return method.tasks().contains(Task.SEGMENT) && (stageOne == null || !stageOne.isLast);
  }

  /** Whether this is the other variant with its stage one taken away. */
  boolean isBaselineOf(Variant other) {
    return stageOne == null
        && other.stageOne != null
        && Objects.equals(encoder, other.encoder)
        && apart == other.apart
        && !multilingual
        && method.equals(other.method);
  }
}
