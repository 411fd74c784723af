package dev.stemma.parser.internal.output;

import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.output.Diagram.Arc;
import dev.stemma.parser.internal.output.Diagram.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Draws sentences for a terminal, a word a line. */
public final class TreeFormat implements Format {
  /** A wider cell pushes its own line aside, and no other. */
  private static final int WIDEST_COLUMN = 32;

  private final Consumer<String> out;

  public TreeFormat(Consumer<String> out) {
    this.out = out;
  }

  @Override
  public void write(Sentence sentence) {
    Diagram diagram = Diagram.of(sentence);
    Branches branches = new Branches(diagram);
    List<List<String>> table = table(diagram, branches);
    int[] widths = widths(table);
    out.accept(diagram.caption() + "\n");
    for (int row = 0; row < table.size(); row++) {
      StringBuilder line = new StringBuilder(branches.row(row)).append(' ');
      for (int column = 0; column < widths.length; column++) {
        String cell = table.get(row).get(column);
        if (widths[column] > 0) {
          line.append(cell).repeat(' ', 2 + Math.max(0, widths[column] - Glyphs.width(cell)));
        }
      }
      out.accept(line.toString().stripTrailing() + "\n");
    }
    out.accept("\n");
  }

  @Override
  public void write(Rejected refused) {
    out.accept(
        Stream.of(refused.toConllu().replace('\t', ' ').split("\n", -1))
            .map(Glyphs::visible)
            .collect(Collectors.joining("\n")));
  }

  /** For each node: its id, form, tag, relation, mark, probabilities and further arcs. */
  private static List<List<String>> table(Diagram diagram, Branches branches) {
    Map<Integer, Arc> tree =
        diagram.basic().stream().collect(Collectors.toMap(Arc::dependent, arc -> arc));
    Map<Integer, List<Arc>> added =
        diagram.added().stream().collect(Collectors.groupingBy(Arc::dependent));
    List<List<String>> table = new ArrayList<>();
    for (Node node : diagram.nodes()) {
      int row = table.size();
      Arc basic = tree.get(row);
      String relation = basic == null ? "" : describe(diagram, basic, !branches.shows(row));
      Confidence confidence = basic == null ? null : basic.confidence();
      String scores =
          confidence == null ? "" : confidence.describe() + (confidence.isDoubtful() ? " ?" : "");
      String more =
          added.getOrDefault(row, List.of()).stream()
              .map(
                  arc -> "+ " + describe(diagram, arc, basic == null || arc.head() != basic.head()))
              .collect(Collectors.joining("  "));
      String mark = node.mark().isEmpty() ? "" : "◀ " + node.mark().replaceFirst("^Yes$", "match");
      table.add(List.of(node.id(), node.form(), node.tag(), relation, mark, scores, more));
    }
    return table;
  }

  private static String describe(Diagram diagram, Arc arc, boolean withHead) {
    if (!withHead || arc.head() == Diagram.ROOT) {
      return arc.label();
    }
    Node head = diagram.nodes().get(arc.head());
    return Glyphs.width(head.form()) > WIDEST_COLUMN
        ? "%s of (%s)".formatted(arc.label(), head.id())
        : "%s of %s (%s)".formatted(arc.label(), head.form(), head.id());
  }

  /** Zero for a column with nothing in it. */
  private static int[] widths(List<List<String>> table) {
    int[] widths = new int[table.getFirst().size()];
    for (List<String> cells : table) {
      for (int column = 0; column < widths.length; column++) {
        String cell = cells.get(column);
        if (!cell.isEmpty()) {
          widths[column] =
              Math.max(widths[column], Math.clamp(Glyphs.width(cell), 1, WIDEST_COLUMN));
        }
      }
    }
    return widths;
  }
}
