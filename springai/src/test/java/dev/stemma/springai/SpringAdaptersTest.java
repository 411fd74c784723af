package dev.stemma.springai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.task.TextClassifier;
import dev.stemma.transformer.task.TextEmbedder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingOptions;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.TokenCountBatchingStrategy;
import org.springframework.ai.rag.Query;
import org.springframework.ai.rag.postretrieval.document.DocumentPostProcessor;
import org.springframework.ai.vectorstore.SearchRequest;
import org.springframework.ai.vectorstore.SimpleVectorStore;
import org.springframework.ai.vectorstore.VectorStore;

class SpringAdaptersTest {
  private static final String TINY = "../transformer/src/test/resources/encoders/bert";

  private final Device device = Device.open(DeviceOptions.defaults().withName("cpu"));

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void queriesAndDocumentsGetTheirPrompts() {
    TextEmbedder embedder =
        TextEmbedder.load(
            device, TINY, EncoderOptions.defaults(), Map.of("query", "q ", "document", "d "));
    EmbeddingModel model = new SpringEmbeddingModel(embedder);

    assertThat(model.embed("a b")).isEqualTo(embedder.embed("q a b")).hasSize(model.dimensions());
    assertThat(model.embed(new Document("a b"))).isEqualTo(embedder.embed("d a b"));
    assertThat(
            model.embed(
                List.of(new Document("a"), new Document("b")),
                null,
                new TokenCountBatchingStrategy()))
        .containsExactly(embedder.embed(List.of("d a", "d b")));
    assertThat(model.embedForResponse(List.of("a", "b")).getResults())
        .extracting(Embedding::getOutput)
        .containsExactly(embedder.embed(List.of("a", "b")));
    var shorter =
        new EmbeddingRequest(List.of("a"), EmbeddingOptions.builder().dimensions(3).build());
    assertThatThrownBy(() -> model.call(shorter)).hasMessageContaining("not 3");
  }

  @Test
  void aModelWithSeveralOutputsIsNoReranker() {
    var reranker =
        new SpringReranker(TextClassifier.forTraining(device, TINY, List.of("no", "yes"), 1), 1);

    assertThatThrownBy(() -> reranker.process(new Query("a"), List.of(new Document("b"))))
        .hasMessageContaining("one output");
  }

  @Test
  @Tag("external")
  void aStoreFindsTheAnswerAndTheRerankerPutsItFirst() {
    EmbeddingModel embeddings =
        new SpringEmbeddingModel(
            TextEmbedder.load(device, "sentence-transformers/all-MiniLM-L6-v2"));
    VectorStore store = SimpleVectorStore.builder(embeddings).build();
    DocumentPostProcessor reranker =
        new SpringReranker(TextClassifier.load(device, "cross-encoder/ms-marco-MiniLM-L6-v2"), 2);

    Document answer = new Document("Oslo has about 700,000 inhabitants.", Map.of("page", 7));
    store.add(
        List.of(
            new Document("Owls hunt at night."),
            new Document("Many people like to visit Oslo."),
            answer));
    Query query = new Query("How many people live in Oslo?");
    List<Document> found =
        store.similaritySearch(SearchRequest.builder().query(query.text()).build());
    assertThat(found.getLast().getText()).startsWith("Owls");

    List<Document> best = reranker.process(query, found.reversed());
    assertThat(best).hasSize(2);
    assertThat(best.getFirst().getId()).isEqualTo(answer.getId());
    assertThat(best.getFirst().getMetadata()).containsEntry("page", 7);
    assertThat(best.getFirst().getScore()).isBetween(0.9, 1.0);
    assertThat(reranker.process(query, List.of())).isEmpty();
  }
}
