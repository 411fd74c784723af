package dev.stemma.parser.internal.output;

import dev.stemma.parser.internal.output.ArcLayout.Placed;
import dev.stemma.parser.internal.output.Diagram.Arc;
import dev.stemma.parser.internal.output.Diagram.Node;
import dev.stemma.tensor.internal.files.Xml;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One sentence in SVG, with arcs above and below its words. It uses no style sheet and no id, so it
 * can be put in any page. Lengths are in pixels.
 */
final class SvgFigure {
  private static final int MARGIN = 16;
  private static final int CAPTION = 40;
  private static final int LEVEL = 22;
  private static final int CORNER = 7;
  private static final int ARROW = 7;
  private static final int HALF_STEP = 4;
  private static final int WORD_ROW = 42;
  private static final int WORD_GAP = 14;

  // With no font at hand, widths are estimates for each cell of a terminal.
  private static final int FORM_CELL = 9;
  private static final int TAG_CELL = 8;
  private static final double LABEL_CELL = 6.4;

  private final String caption;
  private final List<Node> nodes;
  private final Map<Arc, Stroke> upper;
  private final Map<Arc, Stroke> lower;
  private final ArcLayout above;
  private final ArcLayout below;
  private final int[] centres;
  private final int wordsTop;
  private final int wordsEnd;

  SvgFigure(String caption, List<Node> nodes, Map<Arc, Stroke> upper, Map<Arc, Stroke> lower) {
    this.caption = caption;
    this.nodes = nodes;
    this.upper = upper;
    this.lower = lower;
    above = new ArcLayout(List.copyOf(upper.keySet()), nodes.size());
    below = new ArcLayout(List.copyOf(lower.keySet()), nodes.size());
    centres = new int[nodes.size()];
    wordsTop = (caption.isEmpty() ? MARGIN : CAPTION) + above.levels() * LEVEL;
    wordsEnd = placeWords();
  }

  /** The tree above the words, and the enhanced graph below. */
  static SvgFigure of(Diagram diagram) {
    Map<Arc, Stroke> tree = new LinkedHashMap<>();
    Map<Arc, Stroke> graph = new LinkedHashMap<>();
    diagram
        .basic()
        .forEach(arc -> tree.put(arc, arc.isDoubtful() ? Stroke.DOUBTFUL : Stroke.BASIC));
    diagram.enhanced().forEach(arc -> graph.put(arc, Stroke.ENHANCED));
    diagram.added().forEach(arc -> graph.put(arc, Stroke.ADDED));
    return new SvgFigure(diagram.caption(), diagram.nodes(), tree, graph);
  }

  /** The {@code svg} element round a figure's own, at a height in its parent. */
  static String element(int y, int width, int height, String name, String elements) {
    return """
        <svg y="%1$s" width="%2$s" height="%3$s" viewBox="0 0 %2$s %3$s" role="img" aria-label="%4$s" \
        font-family="Helvetica, Arial, sans-serif" font-size="11" text-anchor="middle">
        %5$s</svg>
        """
        .formatted(y, width, height, Xml.escaped(name), elements);
  }

  List<Stroke> strokes() {
    return Stream.concat(upper.values().stream(), lower.values().stream()).toList();
  }

  int width() {
    return Math.max(wordsEnd + MARGIN, lineWidth(caption));
  }

  int height() {
    return wordsTop + WORD_ROW + below.levels() * LEVEL + MARGIN;
  }

  /** The figure's elements, in coordinates of its own. */
  String elements() {
    StringBuilder svg = new StringBuilder(line(caption, Stroke.MUTED));
    for (int i = 0; i < centres.length; i++) {
      Node node = nodes.get(i);
      if (!node.mark().isEmpty()) {
        svg.append(
            "<rect class=\"match\" x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\" rx=\"5\" fill=\"%s\"><title>%s</title></rect>\n"
                .formatted(
                    centres[i] - nodeWidth(i) / 2 - HALF_STEP,
                    wordsTop + 2,
                    nodeWidth(i) + 2 * HALF_STEP,
                    WORD_ROW - 4,
                    Stroke.YELLOW,
                    Xml.escaped(node.mark())));
      }
      String form = " class=\"form\" data-id=\"" + node.id() + "\" font-size=\"15\"";
      String style = node.isEmpty() ? " font-style=\"italic\" fill=\"" + Stroke.BLUE + "\"" : "";
      svg.append(text(centres[i], wordsTop + 18, form + style, node.form()));
      String tag = node.isEmpty() ? (node.id() + " " + node.tag()).strip() : node.tag();
      if (!tag.isEmpty()) {
        String small = " font-size=\"10\" fill=\"" + Stroke.MUTED + "\"";
        svg.append(
            text(
                centres[i],
                wordsTop + 34,
                " class=\"tag\" data-id=\"" + node.id() + "\"" + small,
                tag));
      }
    }
    // The longest come first, so that no line is drawn over a shorter arc's label.
    for (Placed placed : above.arcs().reversed()) {
      svg.append(arc(placed, wordsTop, -1, Objects.requireNonNull(upper.get(placed.arc()))));
    }
    for (Placed placed : below.arcs().reversed()) {
      svg.append(
          arc(placed, wordsTop + WORD_ROW, 1, Objects.requireNonNull(lower.get(placed.arc()))));
    }
    return svg.toString();
  }

  /** A line of text at the top of a figure. */
  static String line(String text, String colour) {
    return text(
        MARGIN, 22, " text-anchor=\"start\" font-size=\"12\" fill=\"" + colour + "\"", text);
  }

  static int lineWidth(String text) {
    return 2 * MARGIN + (TAG_CELL - 1) * Glyphs.width(text);
  }

  /**
   * Puts each word far enough to the right for the labels of all arcs that end there, and returns
   * where the last one ends.
   */
  private int placeWords() {
    Map<Integer, List<Placed>> ending =
        Stream.concat(above.arcs().stream(), below.arcs().stream())
            .collect(Collectors.groupingBy(p -> Math.max(p.arc().head(), p.arc().dependent())));
    int edge = MARGIN;
    for (int node = 0; node < centres.length; node++) {
      List<Placed> arcs = ending.getOrDefault(node, List.of());
      int half = nodeWidth(node) / 2;
      for (Placed placed : arcs) {
        if (isLocal(placed.arc())) {
          half = Math.max(half, labelWidth(placed.arc()) / 2);
        }
      }
      centres[node] = edge + half;
      for (Placed placed : arcs) {
        if (!isLocal(placed.arc())) {
          int length = Math.abs(headX(placed) - dependentX(placed));
          centres[node] += Math.max(0, labelWidth(placed.arc()) + 2 * CORNER - length);
        }
      }
      edge = centres[node] + half + WORD_GAP;
    }
    return edge - WORD_GAP;
  }

  /** Whether all of an arc stands over one word. */
  private static boolean isLocal(Arc arc) {
    return arc.head() == Diagram.ROOT || arc.head() == arc.dependent();
  }

  private int nodeWidth(int place) {
    Node node = nodes.get(place);
    int tagCells = Glyphs.width(node.tag()) + (node.isEmpty() ? node.id().length() + 1 : 0);
    return Math.max(
        Math.max(FORM_CELL * Glyphs.width(node.form()), TAG_CELL * tagCells),
        2 * HALF_STEP * Math.max(above.endsAt(place), below.endsAt(place)));
  }

  /** The arc leaves the line {@code base} upwards if {@code side} is -1, and downwards if 1. */
  private String arc(Placed placed, int base, int side, Stroke stroke) {
    Arc arc = placed.arc();
    int to = dependentX(placed);
    int from = arc.head() == Diagram.ROOT ? to : headX(placed);
    int top = base + side * placed.level() * LEVEL;
    int bend = top - side * CORNER;
    int turn = Integer.signum(to - from) * CORNER;
    int tail = base + side * ARROW;
    String path =
        arc.head() == Diagram.ROOT
            ? "M" + numbers(to, top)
            : "M"
                + numbers(from, base)
                + "V"
                + bend
                + "Q"
                + numbers(from, top, from + turn, top)
                + "H"
                + (to - turn)
                + "Q"
                + numbers(to, top, to, bend);
    int middle = (from + to) / 2;
    int width = labelWidth(arc);
    return """
        <g class="%s" data-head="%s" data-id="%s" fill="%s"><title>%s</title>\
        <path d="%sV%s" fill="none" stroke="%s"%s/><path d="M%sZ"/>\
        <rect x="%s" y="%s" width="%s" height="14" fill="#fff"/>%s</g>
        """
        .formatted(
            stroke.classes(),
            id(arc.head()),
            id(arc.dependent()),
            stroke.colour(),
            Xml.escaped(title(arc)),
            path,
            tail,
            stroke.colour(),
            stroke.isDashed() ? " stroke-dasharray=\"4 3\"" : "",
            numbers(to, base, to - 3, tail, to + 3, tail),
            middle - width / 2,
            top - 7,
            width,
            text(middle, top + 4, "", label(arc)).stripTrailing());
  }

  private String title(Arc arc) {
    Confidence confidence = arc.confidence();
    return "%s → %s: %s%s"
        .formatted(
            id(arc.head()),
            id(arc.dependent()),
            arc.label(),
            confidence == null ? "" : " (" + confidence.describe() + ")");
  }

  private String id(int place) {
    return place == Diagram.ROOT ? "0" : nodes.get(place).id();
  }

  private int headX(Placed placed) {
    return centres[placed.arc().head()] + placed.headSlot() * HALF_STEP;
  }

  private int dependentX(Placed placed) {
    return centres[placed.arc().dependent()] + placed.dependentSlot() * HALF_STEP;
  }

  private static String label(Arc arc) {
    return arc.isDoubtful() ? arc.label() + "?" : arc.label();
  }

  private static int labelWidth(Arc arc) {
    return (int) (LABEL_CELL * Glyphs.width(label(arc))) + 6;
  }

  private static String text(int x, int y, String attributes, String content) {
    return "<text x=\""
        + x
        + "\" y=\""
        + y
        + "\""
        + attributes
        + ">"
        + Xml.escaped(content)
        + "</text>\n";
  }

  private static String numbers(int... values) {
    return IntStream.of(values).mapToObj(Integer::toString).collect(Collectors.joining(" "));
  }
}
