package dev.stemma.parser.score;

import dev.stemma.parser.Word;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The ranges that arcs and sentences fall into by their length in words. */
final class Lengths {
  private record Range(int most, String name) {}

  private static final String ROOT = "root";
  private static final String NO_HEAD = "no head";
  private static final List<Range> ARCS =
      List.of(
          new Range(1, "1"),
          new Range(2, "2"),
          new Range(3, "3"),
          new Range(6, "4-6"),
          new Range(10, "7-10"),
          new Range(Integer.MAX_VALUE, "11+"));
  private static final List<Range> SENTENCES =
      List.of(
          new Range(10, "1-10"),
          new Range(20, "11-20"),
          new Range(30, "21-30"),
          new Range(40, "31-40"),
          new Range(50, "41-50"),
          new Range(Integer.MAX_VALUE, "51+"));
  private static final List<String> NAMES =
      Stream.of(names(ARCS), Stream.of(ROOT, NO_HEAD), names(SENTENCES)).flatMap(s -> s).toList();

  /** The shortest first. */
  static final Comparator<String> ORDER = Comparator.comparingInt(NAMES::indexOf);

  private Lengths() {}

  static String ofArc(Word word) {
    return switch (word.head()) {
      case 0 -> ROOT;
      case Word.NO_HEAD -> NO_HEAD;
      default -> name(ARCS, Math.abs(word.head() - word.id()));
    };
  }

  static String ofSentence(int words) {
    return name(SENTENCES, words);
  }

  private static String name(List<Range> ranges, int length) {
    return ranges.stream().filter(range -> length <= range.most).findFirst().orElseThrow().name;
  }

  private static Stream<String> names(List<Range> ranges) {
    return ranges.stream().map(Range::name);
  }
}
