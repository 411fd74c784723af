package dev.stemma.train.internal.report;

import dev.stemma.tensor.internal.files.Xml;
import java.util.List;
import java.util.stream.Collectors;

/** Puts users' text into tables and pictures so that it stays text. */
public final class Markup {
  private Markup() {}

  public static String markdown(String text) {
    return oneLine(text).replaceAll("[\\\\`*_\\[\\]<>|&~#$]", "\\\\$0");
  }

  public static String markdownRow(List<String> cells) {
    return cells.stream().map(Markup::markdown).collect(Collectors.joining(" | ", "| ", " |\n"));
  }

  public static String xml(String text) {
    return Xml.escaped(oneLine(text));
  }

  private static String oneLine(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Cs}\\u2028\\u2029\\uFFFE\\uFFFF]", " ");
  }
}
