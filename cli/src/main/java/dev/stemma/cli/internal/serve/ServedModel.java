package dev.stemma.cli.internal.serve;

import dev.stemma.parser.Parser;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A model and what clients call it. */
public record ServedModel(String name, Parser parser) {
  /**
   * As in UDPipe, no name is the first model, and {@code czech} stands for {@code czech-pdt}.
   * Failing that, any name of a model's language will do, such as {@code cs} or {@code
   * czech-cac-ud-2.15}.
   */
  static ServedModel choose(List<ServedModel> models, String name) {
    return Stream.<Predicate<String>>of(
            served -> name.isEmpty() || served.equals(name),
            served -> served.startsWith(name + "-") || name.startsWith(served + "-ud-"),
            served -> isSameLanguage(name, served))
        .flatMap(fits -> models.stream().filter(model -> fits.test(model.name)))
        .findFirst()
        .orElseThrow(
            () -> Refusal.noChoice("model", name, models.stream().map(ServedModel::name).toList()));
  }

  private static boolean isSameLanguage(String name, String other) {
    Optional<String> code = Parser.languageCode(name);
    return code.isPresent() && code.equals(Parser.languageCode(other));
  }

  List<Stage> stages() {
    return Stream.of(Stage.values())
        .filter(stage -> !Collections.disjoint(stage.tasks(), parser.tasks()))
        .toList();
  }
}
