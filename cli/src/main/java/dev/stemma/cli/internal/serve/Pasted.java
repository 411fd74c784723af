package dev.stemma.cli.internal.serve;

import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * CoNLL-U as it is copied from a mail, a chat or a spreadsheet: indented, quoted, fenced, or under
 * a title or a row of names.
 *
 * @param lines the CoNLL-U alone
 * @param numbers where each of them stands in the pasted text, from 1
 * @param leftOut the numbers of the other lines that say anything
 */
record Pasted(List<String> lines, List<Integer> numbers, List<Integer> leftOut) {
  private static final Pattern MARGIN = Pattern.compile("^[\\h>\uFEFF]++");
  private static final Pattern FIRST_WORD = Pattern.compile("[01][-.\\d]*+(\\h++\\H++){7}");
  private static final Pattern NAMES = Pattern.compile("(?i)ID\\h+FORM\\h");
  private static final Pattern WORD_LINE = Pattern.compile("\\d++\t");

  /** Text that has no CoNLL-U in it is kept whole. */
  static Pasted of(String text) {
    List<String> given = text.lines().toList();
    List<String> bare = given.stream().map(line -> MARGIN.matcher(line).replaceFirst("")).toList();
    int first = 0;
    while (first < bare.size() && !startsWords(bare.get(first))) {
      first++;
    }
    boolean isWhole = first == bare.size() || text.contains("global.columns");
    Pasted pasted = new Pasted(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    int start = first;
    while (start > 0 && isHeading(bare.get(start - 1))) {
      start--;
    }
    boolean inside = false;
    for (int i = 0; i < given.size(); i++) {
      String line = bare.get(i);
      boolean isFence = line.startsWith("```") || line.startsWith("~~~");
      boolean resumes = i > start && (line.matches("# \\w+ = .*") || startsWords(line));
      inside = !isFence && (inside || i == start || resumes);
      if (isWhole || isFence || (inside && !NAMES.matcher(line).lookingAt())) {
        pasted.lines.add(isWhole ? given.get(i) : isFence ? "" : line);
        pasted.numbers.add(i + 1);
      } else if (!line.isBlank()) {
        pasted.leftOut.add(i + 1);
      }
    }
    return pasted;
  }

  String text() {
    return String.join("\n", lines) + "\n";
  }

  /** The pasted line of each word of all the sentences, or none if the columns are not the ten. */
  List<Integer> wordLines() {
    List<Integer> found = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      if (WORD_LINE.matcher(lines.get(i)).lookingAt()) {
        found.add(numbers.get(i));
      }
    }
    return found;
  }

  /** A message about {@link #text}, as one about what was pasted. */
  String renumbered(String message) {
    return Pattern.compile("^data:(\\d{1,9})")
        .matcher(message)
        .replaceFirst(
            line ->
                "data:"
                    + numbers.get(Math.min(numbers.size(), Integer.parseInt(line.group(1))) - 1));
  }

  private static boolean isHeading(String line) {
    return line.startsWith("#") || NAMES.matcher(line).lookingAt();
  }

  private static boolean startsWords(String line) {
    return FIRST_WORD.matcher(line).lookingAt()
        && Input.ofText(line, "data").detectFormat() == InputFormat.CONLLU;
  }
}
