package dev.stemma.cli.internal;

import dev.stemma.cli.internal.TaskFlags.Results;
import dev.stemma.transformer.task.Entity;
import dev.stemma.transformer.task.TokenClassifier;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code stemma entities}. */
@Command(
    name = "entities",
    description = "Writes the entities in each line or row, as CSV.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class EntitiesCommand implements Runnable {
  private static final List<String> COLUMNS =
      List.of("entity", "type", "start", "end", "probability");

  private final Streams streams;

  @Mixin private TaskFlags flags;

  EntitiesCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    flags.run(
        streams,
        TokenClassifier::load,
        (TokenClassifier model) ->
            new Results(
                COLUMNS,
                texts -> {
                  List<List<Entity>> found = model.entities(texts);
                  return IntStream.range(0, texts.size())
                      .mapToObj(i -> rows(texts.get(i), found.get(i)))
                      .toList();
                }));
  }

  /** Places count code points, as Python and R do. */
  private static List<List<?>> rows(String text, List<Entity> entities) {
    List<List<?>> rows = new ArrayList<>();
    int counted = 0;
    int end = 0;
    for (Entity entity : entities) {
      int start = end + text.codePointCount(counted, entity.start());
      end = start + text.codePointCount(entity.start(), entity.end());
      counted = entity.end();
      rows.add(List.of(entity.text(), entity.label(), start, end, (float) entity.probability()));
    }
    return rows;
  }
}
