package dev.stemma.parser.internal.graph;

/** An arc of an enhanced graph. Nodes are numbered as in {@link Graph}. */
public record Edge(int head, int dependent, String label) {
  public Edge withLabel(String other) {
    return new Edge(head, dependent, other);
  }

  /** Whether the label is this relation or a subtype of it. */
  public boolean is(String relation) {
    return label.startsWith(relation)
        && (label.length() == relation.length() || label.charAt(relation.length()) == ':');
  }
}
