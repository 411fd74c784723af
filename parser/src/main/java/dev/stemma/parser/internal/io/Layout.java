package dev.stemma.parser.internal.io;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The columns of a file, which CoNLL-U Plus names in {@code # global.columns}. Between reading and
 * writing, a column that is not one of the ten travels in MISC, as {@code NAME=value}.
 */
record Layout(List<String> names, List<String> extras) {
  private static final List<String> TEN = Stream.of(Column.values()).map(Column::name).toList();
  private static final Pattern HEADER = Pattern.compile("(?U)#\\s*global\\.columns\\s*=");
  private static final Pattern ESCAPE = Pattern.compile("\\\\[\\\\p]");
  private static final int MOST_COLUMNS = 1_000;

  static final Layout STANDARD = new Layout(TEN, List.of());

  static boolean isHeader(String line) {
    return line.startsWith("#") && line.contains("global") && HEADER.matcher(line).lookingAt();
  }

  /** Returns nothing unless the header names FORM, and each column once. */
  static Optional<Layout> of(String header) {
    List<String> names =
        Stream.of(header.substring(header.indexOf('=') + 1).split("(?U)\\s+", MOST_COLUMNS))
            .filter(name -> !name.isEmpty())
            .map(n -> TEN.stream().filter(n::equalsIgnoreCase).findFirst().orElse(n))
            .toList();
    return names.contains("FORM")
            && Set.copyOf(names).size() == names.size()
            && names.stream().allMatch(name -> name.matches("[^=|\\s]+"))
        ? Optional.of(new Layout(names, names.stream().filter(n -> !TEN.contains(n)).toList()))
        : Optional.empty();
  }

  /** That of the output, where the ten come first. */
  String header() {
    return Stream.concat(TEN.stream(), extras.stream())
        .collect(Collectors.joining(" ", "# global.columns = ", ""));
  }

  /** Where FORM comes first, {@code #} may be a word. */
  boolean isComment(String line) {
    return line.startsWith("#") && (names.getFirst().equals("ID") || !line.contains("\t"));
  }

  /** Reads a line, whose ID is {@code id} if the file has none. */
  Row row(long line, String text, int id) throws MalformedLineException {
    String[] cells = new String[names.size()];
    for (int i = 0, start = 0; i < cells.length; i++) {
      int tab = text.indexOf('\t', start);
      if ((tab < 0) != (i == cells.length - 1)) {
        throw new MalformedLineException(line, miscounted(text));
      }
      int end = tab < 0 ? text.length() : tab;
      boolean isAbsent = end == start + 1 && text.charAt(start) == '_'; // Those share one string.
      cells[i] = isAbsent ? Row.ABSENT : text.substring(start, end);
      start = end + 1;
    }
    if (names.equals(TEN)) {
      return new Row(line, cells, !WhiteSpace.isAsciiWithOnlyTabs(text));
    }
    List<String> ten = new ArrayList<>(Collections.nCopies(TEN.size(), Row.ABSENT));
    ten.set(0, Integer.toString(id));
    for (int i = 0; i < cells.length; i++) {
      if (cells[i].isEmpty()) {
        throw new MalformedLineException(line, names.get(i) + " is empty. Write _ for no value.");
      }
      if (TEN.contains(names.get(i))) {
        ten.set(TEN.indexOf(names.get(i)), cells[i]);
      }
    }
    StringJoiner misc = new StringJoiner("|").setEmptyValue(Row.ABSENT);
    String own = ten.removeLast();
    if (!own.equals(Row.ABSENT)) {
      misc.add(own);
    }
    for (String name : extras) {
      String value = cells[names.indexOf(name)];
      // Otherwise MISC's own item of that name would be taken for the column.
      if (!value.equals(Row.ABSENT) || own.contains(name + "=")) {
        misc.add(name + "=" + value.replace("\\", "\\\\").replace("|", "\\p"));
      }
    }
    ten.add(misc.toString());
    return new Row(line, ten.toArray(String[]::new), true);
  }

  /** MISC and the further columns that travel in it, with tabs between them. */
  String miscAndExtras(String misc) {
    if (extras.isEmpty()) {
      return misc;
    }
    List<String> items = new ArrayList<>(List.of(misc.split("\\|", -1)));
    StringBuilder columns = new StringBuilder();
    for (String name : extras) {
      String item =
          items.reversed().stream().filter(i -> i.startsWith(name + "=")).findFirst().orElse("");
      items.reversed().remove(item.isEmpty() ? null : item);
      String value = item.length() > name.length() + 1 ? item.substring(name.length() + 1) : "_";
      columns
          .append('\t')
          .append(ESCAPE.matcher(value).replaceAll(m -> m.group().endsWith("p") ? "|" : "\\\\"));
    }
    return (items.isEmpty() ? Row.ABSENT : String.join("|", items)) + columns;
  }

  private String miscounted(String text) {
    long count = text.chars().filter(c -> c == '\t').count() + 1;
    return "expected %d columns but found %d. %s"
        .formatted(
            names.size(),
            count,
            count == 1 && Sniffer.hasLostItsTabs(text)
                ? "The tabs of this CoNLL-U have become spaces or other marks. Save it again with one tab between columns."
                : "Separate columns with one tab each, and write _ in empty ones.");
  }
}
