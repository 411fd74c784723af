package dev.stemma.parser.internal.output;

import dev.stemma.parser.Word;
import dev.stemma.parser.internal.output.Diagram.Arc;
import dev.stemma.parser.internal.output.Diagram.Node;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Draws a gold tree above a row of words and a system's tree below it, with the arcs that differ in
 * colour. An arc's ends are the places of words in the order in which they were added.
 */
public final class TreePair {
  public static final int ROOT = Diagram.ROOT;

  private final List<Node> nodes = new ArrayList<>();
  private final Map<Arc, Stroke> gold = new LinkedHashMap<>();
  private final Map<Arc, Stroke> system = new LinkedHashMap<>();

  public void addGoldWord(Word word) {
    nodes.add(Node.of(word));
  }

  /** A word that only the system has. */
  public void addSystemWord(String form) {
    nodes.add(new Node("+", Glyphs.visible(form), "", true, ""));
  }

  /** Stands for words that are left out. */
  public void addGap() {
    nodes.add(new Node("", "…", "", false, ""));
  }

  public void addGoldArc(int head, int dependent, String label, boolean isMissed) {
    gold.put(arc(head, dependent, label), isMissed ? Stroke.MISSED : Stroke.GOLD);
  }

  public void addSystemArc(int head, int dependent, String label, boolean isWrong) {
    system.put(arc(head, dependent, label), isWrong ? Stroke.WRONG : Stroke.SYSTEM);
  }

  /** One element, to stand in a page. */
  public String svg(String name) {
    SvgFigure figure = new SvgFigure("", nodes, gold, system);
    return SvgFigure.element(
        0, figure.width(), figure.height(), Glyphs.visible(name), figure.elements());
  }

  private static Arc arc(int head, int dependent, String label) {
    return new Arc(head, dependent, Glyphs.visible(label), null);
  }
}
