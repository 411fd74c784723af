package dev.stemma.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.scoring.ScoringModel;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.rag.content.aggregator.ContentAggregator;
import dev.langchain4j.rag.content.aggregator.ReRankingContentAggregator;
import dev.langchain4j.rag.query.Query;
import dev.langchain4j.store.embedding.CosineSimilarity;
import dev.stemma.tensor.Device;
import dev.stemma.transformer.task.TextClassifier;
import dev.stemma.transformer.task.TextEmbedder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The manual's example, on published models. */
@Tag("external")
class RetrievalTest {
  @Test
  void theAnswerComesFirst() {
    try (Device device = Device.open()) {
      EmbeddingModel embeddings =
          new StemmaEmbeddingModel(
              TextEmbedder.load(device, "sentence-transformers/all-MiniLM-L6-v2"));
      ScoringModel scores =
          new StemmaScoringModel(
              TextClassifier.load(device, "cross-encoder/ms-marco-MiniLM-L6-v2"));
      ContentAggregator reranker =
          ReRankingContentAggregator.builder().scoringModel(scores).minScore(0.5).build();

      String question = "How many people live in Oslo?";
      String answer = "Oslo has about 700,000 inhabitants.";
      String other = "Owls hunt at night.";
      var asked = embeddings.embed(question).content();
      assertThat(CosineSimilarity.between(asked, embeddings.embed(answer).content()))
          .isGreaterThan(0.3 + CosineSimilarity.between(asked, embeddings.embed(other).content()));
      List<Content> found = List.of(Content.from(other), Content.from(answer));
      assertThat(reranker.aggregate(Map.of(Query.from(question), List.of(found))))
          .extracting(content -> content.textSegment().text())
          .containsExactly(answer);
    }
  }
}
