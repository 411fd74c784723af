package dev.stemma.train.internal.report;

import dev.stemma.tensor.internal.files.Xml;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Puts users' text into tables and pictures so that it stays text. */
public final class Markup {
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?(E-?\\d+)?");

  private Markup() {}

  public static String markdown(String text) {
    return oneLine(text).replaceAll("[\\\\`*_\\[\\]<>|&~#$]", "\\\\$0");
  }

  public static String markdownRow(List<String> cells) {
    return cells.stream().map(Markup::markdown).collect(Collectors.joining(" | ", "| ", " |\n"));
  }

  public static String csvRow(List<String> cells) {
    return cells.stream().map(Markup::csv).collect(Collectors.joining(",", "", "\r\n"));
  }

  public static String xml(String text) {
    return Xml.escaped(oneLine(text));
  }

  /** A spreadsheet would take a cell that starts with one of = + - @ for a formula. */
  private static String csv(String cell) {
    String text = oneLine(cell);
    if (text.matches("\\s*[=+\\-@].*") && !NUMBER.matcher(text).matches()) {
      text = "'" + text;
    }
    return text.matches(".*[,;\"].*") ? '"' + text.replace("\"", "\"\"") + '"' : text;
  }

  private static String oneLine(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Cs}\\u2028\\u2029\\uFFFE\\uFFFF]", " ");
  }
}
