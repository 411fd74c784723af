package dev.stemma.parser.score;

import dev.stemma.parser.internal.output.Glyphs;
import dev.stemma.tensor.internal.files.Xml;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Markup. Text becomes markup only by being escaped, as an argument of {@link #of}. */
record Html(String markup) {
  /** Fills each {@code %s}: with markup as it is, with a double as a percentage, or with text. */
  static Html of(String template, Object... values) {
    return new Html(template.formatted(Stream.of(values).map(Html::escaped).toArray()));
  }

  static Html join(Stream<Html> parts) {
    return new Html(parts.map(Html::markup).collect(Collectors.joining("\n")));
  }

  static Html table(List<String> headings, Stream<Html> rows) {
    return of(
        "<div class=\"scroll\"><table>\n<thead><tr>%s</tr></thead>\n<tbody>\n%s\n</tbody></table></div>",
        join(headings.stream().map(heading -> of("<th scope=\"col\">%s</th>", heading))),
        join(rows));
  }

  static Html row(Object name, List<?> cells) {
    return of(
        "<tr><th scope=\"row\">%s</th>%s</tr>",
        name, join(cells.stream().map(cell -> of("<td>%s</td>", cell))));
  }

  private static String escaped(Object value) {
    return switch (value) {
      case Html html -> html.markup;
      case Double percent -> Scores.rounded(percent);
      default -> Xml.escaped(Glyphs.visible(value.toString()));
    };
  }
}
