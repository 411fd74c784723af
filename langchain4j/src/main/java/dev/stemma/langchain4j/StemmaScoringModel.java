package dev.stemma.langchain4j;

import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.model.scoring.ScoringModel;
import dev.stemma.transformer.task.TextClassifier;
import java.util.List;
import java.util.stream.DoubleStream;

/** Reranks in this process, with scores from 0 to 1. Any number of threads may share it. */
public final class StemmaScoringModel implements ScoringModel {
  private final TextClassifier crossEncoder;

  /** Takes a cross-encoder with one output. The caller closes it, after the last use of this. */
  public StemmaScoringModel(TextClassifier crossEncoder) {
    this.crossEncoder = crossEncoder;
  }

  @Override
  public Response<List<Double>> scoreAll(List<TextSegment> segments, String query) {
    List<String> texts = segments.stream().map(TextSegment::text).toList();
    return Response.from(DoubleStream.of(crossEncoder.relevance(query, texts)).boxed().toList());
  }
}
