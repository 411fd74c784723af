package dev.stemma.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.common.AbstractEmbeddingModelIT;
import dev.langchain4j.model.embedding.listener.EmbeddingModelListener;
import dev.langchain4j.model.embedding.request.EmbeddingInputType;
import dev.langchain4j.model.embedding.request.EmbeddingRequest;
import dev.stemma.tensor.Device;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.task.TextEmbedder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** LangChain4j's own tests of an embedding model. It turns off those that do not apply. */
@Tag("external")
class StemmaEmbeddingModelTest extends AbstractEmbeddingModelIT {
  private static final Device DEVICE = Device.open();
  private static final TextEmbedder E5 =
      TextEmbedder.load(
          DEVICE,
          "intfloat/e5-small-v2",
          EncoderOptions.defaults(),
          Map.of("query", "query: ", "passage", "passage: "));

  @AfterAll
  void close() {
    DEVICE.close();
  }

  @Test
  void aDocumentGetsThePromptForPassages() {
    var request =
        EmbeddingRequest.builder()
            .input("Owls hunt")
            .inputType(EmbeddingInputType.DOCUMENT)
            .build();

    assertThat(new StemmaEmbeddingModel(E5).embed(request).embeddings().getFirst().vector())
        .isEqualTo(E5.embed("passage: Owls hunt"));
  }

  @Override
  protected List<EmbeddingModel> models() {
    return List.of(new StemmaEmbeddingModel(E5));
  }

  @Override
  protected EmbeddingModel modelWith(EmbeddingModelListener listener) {
    return new StemmaEmbeddingModel(E5).addListener(listener);
  }

  @Override
  protected EmbeddingModel failingModelWith(EmbeddingModelListener listener) {
    TextEmbedder closed =
        TextEmbedder.load(DEVICE, "../transformer/src/test/resources/encoders/bert");
    closed.close();
    return new StemmaEmbeddingModel(closed).addListener(listener);
  }

  @Override
  protected boolean supportsDimensionsParameter() {
    return false;
  }

  @Override
  protected boolean supportsImageInput() {
    return false;
  }

  @Override
  protected boolean assertTokenUsage() {
    return false;
  }

  // These four are for other kinds of model. Without their annotations JUnit does not list them as
  // skipped.
  @Override
  protected void should_respect_dimensions_parameter(EmbeddingModel model) {}

  @Override
  protected void should_embed_image(EmbeddingModel model) {}

  @Override
  protected void should_embed_interleaved_text_and_image(EmbeddingModel model) {}

  @Override
  protected void should_fail_when_input_type_is_not_supported(EmbeddingModel model) {}

  /** The inherited one is downloaded. */
  @Override
  protected ImageContent catImage() {
    return ImageContent.from("AAAA", "image/png");
  }
}
