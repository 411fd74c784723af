package dev.stemma.parser.internal.output;

import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Writes one SVG document, in which each sentence is an {@code svg} element that can also stand
 * alone. The document starts with its size, so all is held until the end.
 */
public final class SvgFormat implements Format {
  private static final int MOST_CHARS = 32 << 20;
  private static final int ERROR_HEIGHT = 36;
  private static final int LEGEND_LINE = 18;
  private static final int LEGEND_WIDTH = 240;

  private final Consumer<String> out;
  private final List<String> figures = new ArrayList<>();
  private final Set<Stroke> strokes = EnumSet.of(Stroke.BASIC);
  private long chars;
  private int width = 1;
  private int height;

  public SvgFormat(Consumer<String> out) {
    this.out = out;
  }

  @Override
  public void write(Sentence sentence) {
    Diagram diagram = Diagram.of(sentence);
    SvgFigure figure = SvgFigure.of(diagram);
    strokes.addAll(figure.strokes());
    add(diagram.caption(), figure.width(), figure.height(), figure.elements());
  }

  @Override
  public void write(Rejected refused) {
    if (!refused.continuation()) {
      String error = "error = " + Glyphs.visible(refused.message());
      add(error, SvgFigure.lineWidth(error), ERROR_HEIGHT, SvgFigure.line(error, Stroke.ORANGE));
    }
  }

  @Override
  public void end() {
    String legend = strokes.size() > 1 ? legend() : "";
    out.accept(
        """
        <?xml version="1.0" encoding="UTF-8"?>
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$s" height="%2$s" viewBox="0 0 %1$s %2$s">
        <rect width="100%%" height="100%%" fill="#fff"/>
        """
            .formatted(width, Math.max(1, height)));
    figures.forEach(out);
    out.accept(legend + "</svg>\n");
  }

  /** A line for each kind of arc, under the last sentence. */
  private String legend() {
    StringBuilder svg = new StringBuilder();
    for (Stroke stroke : strokes) {
      svg.append(
          """
          <path class="legend" d="M16 %sh24" stroke="%s"%s/>\
          <text class="legend" x="48" y="%s" font-family="Helvetica, Arial, sans-serif" font-size="11">%s</text>
          """
              .formatted(
                  height + 8,
                  stroke.colour(),
                  stroke.isDashed() ? " stroke-dasharray=\"4 3\"" : "",
                  height + 12,
                  stroke.meaning()));
      height += LEGEND_LINE;
    }
    height += LEGEND_LINE / 2;
    width = Math.max(width, LEGEND_WIDTH);
    return svg.toString();
  }

  private void add(String name, int figureWidth, int figureHeight, String elements) {
    String figure = SvgFigure.element(height, figureWidth, figureHeight, name, elements);
    chars += figure.length();
    if (chars > MOST_CHARS) {
      throw new InvalidInputException(
          "The drawing is over the limit of 32 Mi characters of SVG after %d sentences. Draw fewer at a time, or choose `output(TREE)`."
              .formatted(figures.size()));
    }
    figures.add(figure);
    width = Math.max(width, figureWidth);
    height += figureHeight;
  }
}
