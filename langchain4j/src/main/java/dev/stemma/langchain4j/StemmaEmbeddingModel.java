package dev.stemma.langchain4j;

import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.request.EmbeddingInput;
import dev.langchain4j.model.embedding.request.EmbeddingParameter;
import dev.langchain4j.model.embedding.request.EmbeddingRequest;
import dev.langchain4j.model.embedding.request.EmbeddingRequestParameters;
import dev.langchain4j.model.embedding.response.EmbeddingResponse;
import dev.stemma.transformer.task.TextEmbedder;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Embeds in this process. Any number of threads may share it. A request's input type chooses the
 * embedder's prompt for queries or for documents, where it has them.
 */
public final class StemmaEmbeddingModel implements EmbeddingModel {
  private final TextEmbedder embedder;

  /** The caller closes the embedder, after the last use of this. */
  public StemmaEmbeddingModel(TextEmbedder embedder) {
    this.embedder = embedder;
  }

  @Override
  public EmbeddingResponse doEmbed(EmbeddingRequest request) {
    List<String> texts = request.inputs().stream().map(EmbeddingInput::text).toList();
    float[][] vectors =
        switch (request.inputType()) {
          case QUERY -> embedder.embedQueries(texts);
          case DOCUMENT -> embedder.embedDocuments(texts);
          case null -> embedder.embed(texts);
        };
    return EmbeddingResponse.builder()
        .embeddings(Stream.of(vectors).map(Embedding::from).toList())
        .modelName(modelName())
        .build();
  }

  @Override
  public Set<EmbeddingParameter<?>> supportedParameters() {
    return Set.of(EmbeddingRequestParameters.INPUT_TYPE);
  }

  @Override
  public int dimension() {
    return embedder.dimension();
  }

  @Override
  public String modelName() {
    return "stemma";
  }
}
