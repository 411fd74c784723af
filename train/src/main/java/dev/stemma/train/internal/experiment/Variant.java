package dev.stemma.train.internal.experiment;

import dev.stemma.parser.Task;
import dev.stemma.train.internal.Pretraining;
import dev.stemma.train.internal.TrainingConfig;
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
 * @param config with any seed
 * @param apart whether the graph has a model of its own
 * @param multilingual whether it learns from all the spec's treebanks before its own
 */
record Variant(
    String system,
    Map<String, String> settings,
    @Nullable String encoder,
    TrainingConfig config,
    boolean apart,
    boolean multilingual,
    @Nullable StageOne stageOne) {
  /** The settings that mean something only with a teacher. */
  static final List<String> STAGE_ONE_KEYS =
      List.of("teacher", "pretrain-sentences", "pretrain-decoder", "transfer", "stage-two");

  /**
   * A variant's first stage.
   *
   * @param hasOwnSeed whether the config's seed holds for all runs, which then share the stage
   * @param isLast whether its own parser is scored, with no stage two
   */
  record StageOne(Pretraining data, TrainingConfig config, boolean hasOwnSeed, boolean isLast) {}

  /** That of its one model, or those of its tree's and its graph's. */
  List<TrainingConfig> configs() {
    if (!apart) {
      return List.of(config);
    }
    Set<Task> others = EnumSet.copyOf(config.tasks());
    others.removeAll(Set.of(Task.GRAPH, Task.TAGS));
    return List.of(config.withTasks(others), config.withTasks(Set.of(Task.GRAPH)));
  }

  boolean segments() {
    return config.tasks().contains(Task.SEGMENT) && (stageOne == null || !stageOne.isLast);
  }

  /** Whether this is the other variant with its stage one taken away. */
  boolean isBaselineOf(Variant other) {
    return stageOne == null
        && other.stageOne != null
        && Objects.equals(encoder, other.encoder)
        && apart == other.apart
        && !multilingual
        && config.equals(other.config);
  }
}
