package dev.stemma.train.internal.report;

import java.util.List;
import java.util.Locale;

/** The few elements that charts are made of. */
public final class Svg {
  /** Okabe and Ito's, which colour-blind readers can tell apart. */
  public static final List<String> COLOURS =
      List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000");

  private Svg() {}

  public static String picture(double width, double height, CharSequence content) {
    return tag(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%.0f' font-family='sans-serif' font-size='12'>\n"
            + "<rect width='100%%' height='100%%' fill='white'/>\n%s</svg>",
        width, height, content);
  }

  public static String text(double x, double y, String style, String content) {
    return tag("<text x='%.1f' y='%.1f' %s>%s</text>", x, y, style, Markup.xml(content));
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  public static String tag(String format, Object... values) {
    return String.format(Locale.ROOT, format, values) + "\n";
  }
}
