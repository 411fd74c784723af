package dev.stemma.cli.internal.serve;

import dev.stemma.parser.Sentence;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sentences of a request, read as they are needed. */
interface Source {
  /** Returns null at the end, and throws {@link InvalidInputException} at a bad sentence. */
  @Nullable Sentence next();

  /** Reads on until it has so many words. Fewer mean that the input has ended. */
  default List<Sentence> take(int words) {
    List<Sentence> taken = new ArrayList<>();
    int left = words;
    while (left > 0) {
      Sentence sentence = next();
      if (sentence == null) {
        break;
      }
      taken.add(sentence);
      left -= sentence.words().size();
    }
    return taken;
  }
}
