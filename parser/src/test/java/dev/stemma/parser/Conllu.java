package dev.stemma.parser;

import dev.stemma.parser.internal.Guard;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.segment.Segmenters;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sentences for tests, with spaces for tabs. */
public final class Conllu {
  private Conllu() {}

  public static List<Sentence> read(String spaced) {
    String text =
        spaced
            .lines()
            .map(l -> l.startsWith("#") ? l : l.replaceAll(" +", "\t"))
            .collect(Collectors.joining("\n"));
    return Input.ofText(text, "test").withFormat(InputFormat.CONLLU).sentences().toList();
  }

  /** From lines of "FORM LEMMA FEATS DEPS", with an id first if it is an empty node's. */
  public static Sentence graph(String rows) {
    StringBuilder text = new StringBuilder();
    int id = 0;
    for (String row : rows.strip().split("\\s*[;\n]\\s*", -1)) {
      String[] c = row.split(" +", -1);
      text.append(
          c.length == 2
              ? "%s _ _ _ _ _ _ _ %s _\n".formatted(c[0], c[1])
              : "%d %s %s _ _ %s _ _ %s _\n".formatted(++id, c[0], c[1], c[2], c[3]));
    }
    return read(text.toString()).getFirst();
  }

  /** Splits raw text with offsets, as a parser does. */
  public static Stream<Entry> split(Input input, Segmenter segmenter) {
    return input.entries(segmenter == null ? null : new Segmenters(segmenter), true, Guard.NONE);
  }
}
