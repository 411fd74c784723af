package dev.stemma.parser.internal.output;

/** How an arc looks in SVG, and the classes that it has there. */
enum Stroke {
  BASIC("basic", Stroke.INK),
  DOUBTFUL("basic doubtful", Stroke.ORANGE),
  ENHANCED("enhanced", Stroke.MUTED),
  ADDED("enhanced added", Stroke.BLUE),
  GOLD("gold", Stroke.MUTED),
  MISSED("gold missed", Stroke.BLUE),
  SYSTEM("system", Stroke.MUTED),
  WRONG("system wrong", Stroke.ORANGE);

  static final String INK = "#1f2933";
  static final String MUTED = "#66727f";
  static final String BLUE = "#1660c0";
  static final String YELLOW = "#ffe9a3";
  static final String ORANGE = "#b8480b";

  private final String classes;
  private final String colour;

  Stroke(String classes, String colour) {
    this.classes = classes;
    this.colour = colour;
  }

  String classes() {
    return classes;
  }

  String colour() {
    return colour;
  }

  /** For a legend. */
  String meaning() {
    return switch (this) {
      case BASIC, GOLD -> "Tree, above";
      case DOUBTFUL -> "Doubtful: probability below 0.8";
      case ENHANCED -> "Enhanced graph, below";
      case ADDED -> "Only in the graph";
      case SYSTEM -> "Parse, below";
      case MISSED, WRONG -> "An error";
    };
  }

  boolean isDashed() {
    return this == DOUBTFUL || this == WRONG;
  }
}
