package dev.stemma.transformer.internal.task;

import dev.stemma.autograd.Var;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.internal.model.LastStates;
import java.nio.file.Path;
import java.util.Map;

/** What a task model has on top of its encoder. */
public interface TaskLayers {
  /**
   * From [all pieces, width] to a row for each sequence, or else one for each of {@code rows}.
   *
   * @param rows for each sequence, those rows of the states that count
   */
  Var forward(LastStates states, Offsets sequences, int[][] rows);

  /** Fills its own parameters and the encoder's. */
  void load();

  /** Writes its own weights and the encoder's, with their settings, into an existing folder. */
  void save(Path folder, Map<String, Tensor> weights);
}
