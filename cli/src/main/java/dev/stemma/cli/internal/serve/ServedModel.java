package dev.stemma.cli.internal.serve;

import dev.stemma.parser.internal.Annotator;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model and what clients call it.
 *
 * @param aliases further names, which {@code /models} does not list
 */
public record ServedModel(String name, Set<String> aliases, Annotator annotator) {
  /** As in UDPipe, {@code czech} stands for {@code czech-pdt}, and no name for the first model. */
  static ServedModel choose(List<ServedModel> models, @Nullable String name) {
    if (name == null || name.isEmpty()) {
      return models.getFirst();
    }
    return Stream.concat(
            models.stream().filter(model -> model.name.equals(name)),
            models.stream()
                .filter(model -> model.aliases.contains(name) || model.name.startsWith(name + "-")))
        .findFirst()
        .orElseThrow(
            () -> Refusal.noChoice("model", name, models.stream().map(ServedModel::name).toList()));
  }

  List<Stage> stages() {
    return Stream.of(Stage.values())
        .filter(stage -> !Collections.disjoint(stage.tasks(), annotator.tasks()))
        .toList();
  }
}
