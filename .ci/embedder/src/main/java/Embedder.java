import dev.stemma.langchain4j.StemmaEmbeddingModel;
import dev.stemma.tensor.Device;
import dev.stemma.transformer.task.TextEmbedder;

/** Embeds through LangChain4j, on a fast device. */
final class Embedder {
  public static void main(String[] encoder) {
    try (Device device = Device.open()) {
      var model = new StemmaEmbeddingModel(TextEmbedder.load(device, encoder[0]));
      int length = model.embed("She wants to leave.").content().dimension();
      if (length != model.dimension() || device.name().equals("reference")) {
        throw new AssertionError(length + " numbers from the " + device.name() + " device");
      }
    }
  }
}
