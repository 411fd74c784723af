package dev.stemma.bench.suites;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The lists of cases. */
public enum Suite {
  OPERATIONS,
  GEMM,
  LADDER,
  TEXT;

  public List<Case> cases(Settings settings) {
    CaseShapes shapes = CaseShapes.bertBase(settings.batchWords());
    return switch (this) {
      case OPERATIONS -> operations(shapes);
      case GEMM -> new ProductCases(shapes).ofLayer(settings.precision());
      case LADDER -> LadderCases.all();
      case TEXT -> TextCases.all();
    };
  }

  /** Its command. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  public String title() {
    return switch (this) {
      case OPERATIONS -> "Device operations";
      case GEMM -> "GEMM at BERT-base's shapes";
      case LADDER -> "The GEMM ladder";
      case TEXT -> "Tokenizers and tree algorithms";
    };
  }

  String note(Settings settings) {
    CaseShapes shapes = CaseShapes.bertBase(settings.batchWords());
    return switch (this) {
      case OPERATIONS, GEMM ->
          "BERT-base's shapes for %s words: %s pieces in %s sentences."
              .formatted(settings.batchWords(), shapes.pieceCount(), shapes.pieces().size());
      case LADDER ->
          "%s × %s × %2$s. The peak is that of all threads, which only the last two rungs use."
              .formatted(LadderCases.ROWS, LadderCases.WIDTH);
      case TEXT ->
          "One thread, on at most %s sentences of %s."
              .formatted(TextCases.SENTENCES, settings.treebank().getFileName());
    };
  }

  static List<Case> operations(CaseShapes shapes) {
    PairCases pairs = new PairCases(shapes);
    return Stream.of(
            new ProductCases(shapes).ofOneWeight(),
            pairs.eachPass(),
            pairs.bothPasses(),
            new RowCases(shapes).all())
        .flatMap(List::stream)
        .toList();
  }
}
