package dev.stemma.cli.internal.serve;

import dev.stemma.cli.internal.Choices;
import dev.stemma.parser.Task;
import java.util.Set;

/** UDPipe's names for the tasks. Each is also the parameter that turns it on. */
enum Stage {
  TOKENIZER,
  TAGGER,
  PARSER;

  String parameter() {
    return Choices.of(this);
  }

  Set<Task> tasks() {
    return switch (this) {
      case TOKENIZER -> Set.of(Task.SEGMENT);
      case TAGGER -> Set.of(Task.TAGS);
      case PARSER -> Set.of(Task.TREE, Task.GRAPH);
    };
  }
}
