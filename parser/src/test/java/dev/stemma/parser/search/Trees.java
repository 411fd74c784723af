package dev.stemma.parser.search;

import dev.stemma.parser.Conllu;
import dev.stemma.parser.Sentence;

/** Sentences for tests, in little room. */
final class Trees {
  private Trees() {}

  /** From words such as {@code ate/VERB/0/root}, then perhaps the features, DEPS and MISC. */
  static Sentence of(String words) {
    StringBuilder rows = new StringBuilder();
    int id = 0;
    for (String word : words.strip().split("\\s+", -1)) {
      String[] c = (word + "/_/_/_").split("/", -1);
      rows.append(
          "%d %s %s %s _ %s %s %s %s %s\n"
              .formatted(++id, c[0], c[0], c[1], c[4], c[2], c[3], c[5], c[6]));
    }
    return Conllu.read(rows.toString()).getFirst();
  }
}
