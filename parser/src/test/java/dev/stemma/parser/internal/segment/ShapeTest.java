package dev.stemma.parser.internal.segment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * Saved models name their shapes, so what a name settles may never change. Add a new one instead.
 */
class ShapeTest {
  private static final WordLists WORDS =
      new WordLists(
          new TreeSet<>(List.of("Dr.", "No.", "etc.")),
          new TreeSet<>(List.of("no", "the", "then")));

  private static final List<String> PARTS =
      List.of(
          (" | | | | |\n|\n- |\n1. |\n(iv) |\n• |\n## |\n---\n|\nann: |\n12:30 <bob> |.|.|. |,|;|!|?|:|\"|'|(|)|[|]|[12]|*|**|_|`|~~|-|--|...|/|@|#|$|§|😀|"
                  + "https://|www.|org|md|a|x|e.g.|Dr.|No.|etc.|J.|The|Then|then|said|Ann|whole|camelCase|H2O|7|1990|3.14| 3-14 |?\" |. |é|漢")
              .split("\\|", -1));

  @Test
  void eachSettlesWhatItDidWhenModelsFirstNamedIt() throws IOException {
    SplittableRandom random = new SplittableRandom(3);
    List<Passage> passages = new ArrayList<>();
    for (int i = 0; i < 1_000; i++) {
      passages.add(
          new Passage(
              random.ints(30, 0, PARTS.size()).mapToObj(PARTS::get).collect(Collectors.joining()),
              true));
    }
    List<String> found = new ArrayList<>();
    for (Shape shape : Shape.values()) {
      int settled = 0;
      int hash = 0;
      for (Passage passage : passages) {
        Constraints with = new Constraints(passage, List.of(shape), WORDS);
        for (int unit = 0; unit < passage.units(); unit++) {
          settled += verdict(with, unit).equals("OPENOPENfalse") ? 0 : 1;
          hash = 31 * hash + verdict(with, unit).hashCode();
        }
      }
      found.add("%s %d %08x".formatted(shape, settled, hash));
    }
    assertThat(found).isEqualTo(Files.readAllLines(Path.of("src/test/resources/shapes.txt")));
  }

  private static String verdict(Constraints constraints, int unit) {
    return constraints.endsToken(unit).name()
        + constraints.endsSentence(unit).name()
        + constraints.isTiedToNext(unit)
        + (constraints.precedesFinalMark(unit) ? "final" : "");
  }
}
