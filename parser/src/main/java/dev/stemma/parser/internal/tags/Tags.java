package dev.stemma.parser.internal.tags;

import dev.stemma.parser.Word;

/** A word's three tags, each {@code _} where there is none. */
public record Tags(String upos, String xpos, String features) {
  public static final String ABSENT = "_";
  public static final Tags NONE = new Tags(ABSENT, ABSENT, ABSENT);

  public static Tags of(Word word) {
    return new Tags(word.upos(), word.xpos(), word.features());
  }

  /** A feature's value, or an empty string. */
  public String feature(String name) {
    if (features.contains(name)) {
      for (String feature : features.split("\\|", -1)) {
        if (feature.startsWith(name + "=")) {
          return feature.substring(name.length() + 1);
        }
      }
    }
    return "";
  }
}
