package dev.stemma.parser.internal.model;

import dev.stemma.parser.Task;
import dev.stemma.parser.TreeAlgorithm;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How scores become a parse.
 *
 * @param algorithm if absent, the model's own
 * @param withScores whether MISC gets the probability of each head and label
 * @param tasks those whose columns are written, as far as the model has them
 * @param overGivenTree whether another model has parsed the input, and the graph joins that tree
 */
public record Decoding(
    @Nullable TreeAlgorithm algorithm, boolean withScores, Set<Task> tasks, boolean overGivenTree) {
  /** All tasks, as the model would do them. */
  public static final Decoding DEFAULT = new Decoding(null, false);

  public Decoding {
    tasks = Set.copyOf(tasks);
  }

  public Decoding(@Nullable TreeAlgorithm algorithm, boolean withScores) {
    this(algorithm, withScores, EnumSet.allOf(Task.class), false);
  }

  public Decoding only(Set<Task> some) {
    return new Decoding(algorithm, withScores, some, overGivenTree);
  }
}
