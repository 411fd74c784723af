package dev.stemma.parser.internal.output;

import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Writes one SVG document, in which each sentence is an {@code svg} element that can also stand
 * alone. The document starts with its size, so all is held until the end.
 */
public final class SvgFormat implements Format {
  private static final int MOST_CHARS = 32 << 20;
  private static final int ERROR_HEIGHT = 36;

  private final Consumer<String> out;
  private final List<String> figures = new ArrayList<>();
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
    out.accept(
        """
        <?xml version="1.0" encoding="UTF-8"?>
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$s" height="%2$s" viewBox="0 0 %1$s %2$s">
        <rect width="100%%" height="100%%" fill="#fff"/>
        """
            .formatted(width, Math.max(1, height)));
    figures.forEach(out);
    out.accept("</svg>\n");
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
