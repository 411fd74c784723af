package dev.stemma.springai;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.task.TextClassifier;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.ai.document.Document;
import org.springframework.ai.rag.Query;
import org.springframework.ai.rag.postretrieval.document.DocumentPostProcessor;

/**
 * Keeps the documents that answer a query best, the best first, each with a new score from 0 to 1.
 * It runs in this process, and any number of threads may share it.
 */
public final class SpringReranker implements DocumentPostProcessor {
  private final TextClassifier crossEncoder;
  private final int topK;

  /**
   * Takes a cross-encoder with one output. The caller closes it, after the last use of this.
   *
   * @param topK the most documents to keep
   */
  public SpringReranker(TextClassifier crossEncoder, int topK) {
    if (topK < 1) {
      throw new InvalidInputException("`topK` is " + topK + ". Give a whole number from 1.");
    }
    this.crossEncoder = crossEncoder;
    this.topK = topK;
  }

  @Override
  public List<Document> process(Query query, List<Document> documents) {
    double[] scores = crossEncoder.relevance(query.text(), SpringEmbeddingModel.texts(documents));
    return IntStream.range(0, scores.length)
        .boxed()
        .sorted(Comparator.comparingDouble(i -> -scores[i]))
        .limit(topK)
        .map(i -> documents.get(i).mutate().score(scores[i]).build())
        .toList();
  }
}
