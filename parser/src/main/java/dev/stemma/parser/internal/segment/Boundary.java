package dev.stemma.parser.internal.segment;

/** What ends after a unit of text, with its place among the model's outputs. */
public enum Boundary {
  NOTHING(0),
  TOKEN(1),
  SENTENCE(2);

  private final int output;

  Boundary(int output) {
    this.output = output;
  }

  public int output() {
    return output;
  }
}
