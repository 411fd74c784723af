package dev.stemma.train.internal.loop;

import dev.stemma.nn.Parameters;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Tensor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sets of parameters, each in a file that {@link Parameters#load} takes. */
public record WeightFiles(List<Parameters> sets) {
  public void write(Path folder) {
    for (int i = 0; i < sets.size(); i++) {
      Safetensors.write(file(folder, i), sets.get(i).valuesByName());
    }
  }

  /** Changes no value unless all names and shapes agree. */
  public void read(Path folder) {
    Map<Path, Map<String, Tensor>> wanted = new LinkedHashMap<>();
    Map<String, Tensor> numbered = new HashMap<>();
    for (int i = 0; i < sets.size(); i++) {
      String prefix = i + ".";
      wanted.put(file(folder, i), sets.get(i).valuesByName());
      sets.get(i).valuesByName().forEach((name, value) -> numbered.put(prefix + name, value));
    }
    if (fits(file(folder, 0), numbered)) { // Format 2 had one file, with each set's number.
      wanted = Map.of(file(folder, 0), numbered);
    } else if (Files.exists(file(folder, sets.size()))
        || !wanted.entrySet().stream().allMatch(set -> fits(set.getKey(), set.getValue()))) {
      throw new InvalidInputException(
          folder
              + ": these weights have other names or shapes than the model's. Give `run` another"
              + " folder, or use `overwrite()`.");
    }
    wanted.forEach(
        (file, values) -> {
          try (NamedTensors saved = Safetensors.open(file)) {
            values.forEach(saved::read);
          }
        });
  }

  private static Path file(Path folder, int set) {
    return folder.resolve("weights" + (set == 0 ? "" : "-" + (set + 1)) + ".safetensors");
  }

  private static boolean fits(Path file, Map<String, Tensor> values) {
    if (!Files.exists(file)) {
      return false;
    }
    try (NamedTensors saved = Safetensors.open(file)) {
      return values.keySet().equals(Set.copyOf(saved.names()))
          && values.entrySet().stream()
              .allMatch(it -> Arrays.equals(it.getValue().shape(), saved.shape(it.getKey())));
    }
  }
}
