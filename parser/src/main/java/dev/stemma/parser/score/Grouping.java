package dev.stemma.parser.score;

/** How a {@link Breakdown} sorts words into rows. */
public enum Grouping {
  /** LAS by the arc's label. */
  LABEL("Label", Metric.LAS),
  /** LAS by the dependent's gold UPOS, which a system word without a gold one gives itself. */
  TAG("Tag", Metric.LAS),
  /** LAS by the distance in words from head to dependent, with the root's arcs apart. */
  ARC_LENGTH("Arc length", Metric.LAS),
  /** LAS by the number of words in the gold sentence. */
  SENTENCE_LENGTH("Sentence length", Metric.LAS),
  /** The tagger's score for each UPOS. */
  UPOS("UPOS", Metric.UPOS);

  private final String heading;
  private final Metric metric;

  Grouping(String heading, Metric metric) {
    this.heading = heading;
    this.metric = metric;
  }

  /** Returns the metric whose counts the rows add up to. */
  public Metric metric() {
    return metric;
  }

  String heading() {
    return heading;
  }
}
