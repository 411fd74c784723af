package dev.stemma.springai;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.task.TextEmbedder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.BatchingStrategy;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingOptions;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;

/**
 * Embeds in this process. Any number of threads may share it. Spring's vector stores embed a query
 * as one string and all else as documents, so those get the embedder's two prompts, if it has them.
 */
public final class SpringEmbeddingModel implements EmbeddingModel {
  private final TextEmbedder embedder;

  /** The caller closes the embedder, after the last use of this. */
  public SpringEmbeddingModel(TextEmbedder embedder) {
    this.embedder = embedder;
  }

  @Override
  public EmbeddingResponse call(EmbeddingRequest request) {
    requireDimensions(request.getOptions());
    float[][] vectors = embedder.embed(request.getInstructions());
    return new EmbeddingResponse(
        IntStream.range(0, vectors.length).mapToObj(i -> new Embedding(vectors[i], i)).toList());
  }

  @Override
  public float[] embed(String query) {
    return embedder.embedQueries(List.of(query))[0];
  }

  @Override
  public float[] embed(Document document) {
    return embedder.embedDocuments(texts(List.of(document)))[0];
  }

  /** The embedder makes its own batches, and reads the start of a text that is too long. */
  @Override
  public List<float[]> embed(
      List<Document> documents, @Nullable EmbeddingOptions options, BatchingStrategy unused) {
    requireDimensions(options);
    return List.of(embedder.embedDocuments(texts(documents)));
  }

  @Override
  public int dimensions() {
    return embedder.dimension();
  }

  static List<String> texts(List<Document> documents) {
    List<String> texts = new ArrayList<>();
    for (Document document : documents) {
      String text = document.getText();
      if (text == null) {
        throw new InvalidInputException(
            "The document " + document.getId() + " has no text. Leave media out.");
      }
      texts.add(text);
    }
    return texts;
  }

  private void requireDimensions(@Nullable EmbeddingOptions options) {
    Integer asked = options == null ? null : options.getDimensions();
    if (asked != null && asked != dimensions()) {
      throw new InvalidInputException(
          "This model's vectors have %d dimensions, not %d. Drop that option."
              .formatted(dimensions(), asked));
    }
  }
}
