package dev.stemma.bench.counts;

import dev.stemma.bench.whole.Sample;
import dev.stemma.kernels.internal.cuda.CountingCuda;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Json;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.storage.SafetensorsHeader;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A checkpoint with BERT's shapes and weights of zero, which is all that counting needs. Its
 * vocabulary cuts a sample's words into about as many pieces as BERT's does.
 */
public record BlankBert(int layers, int width) {
  public static final BlankBert BASE = new BlankBert(12, 768);

  private static final int HEAD_SIZE = 64;
  private static final int VOCABULARY = 28_996;
  private static final int POSITIONS = 512;
  private static final int LONGEST_PIECE = 7;

  void write(Path folder, Sample sample) {
    Json.write(
        folder.resolve("config.json"),
        Json.object()
            .put("model_type", "bert")
            .put("vocab_size", VOCABULARY)
            .put("hidden_size", width)
            .put("intermediate_size", 4 * width)
            .put("num_hidden_layers", layers)
            .put("num_attention_heads", width / HEAD_SIZE));
    Json.write(folder.resolve("tokenizer_config.json"), Json.object().put("do_lower_case", false));
    Disk.write(folder.resolve("vocab.txt"), vocabulary(sample));
    try (CountingCuda nowhere = new CountingCuda();
        Scope scope = nowhere.device().scope();
        RandomAccessFile file =
            new RandomAccessFile(folder.resolve("model.safetensors").toFile(), "rw")) {
      Map<String, Tensor> tensors = new LinkedHashMap<>();
      shapes().forEach((name, shape) -> tensors.put(name, scope.empty(shape)));
      file.getChannel().write(SafetensorsHeader.of(tensors));
      file.setLength(
          file.length() + Float.BYTES * tensors.values().stream().mapToLong(Tensor::size).sum());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String vocabulary(Sample sample) {
    Stream<String> pieces =
        sample.sentences().stream()
            .flatMap(sentence -> sentence.forms().stream())
            .filter(form -> form.matches("[A-Za-z]+"))
            .flatMap(
                form ->
                    form.length() <= LONGEST_PIECE
                        ? Stream.of(form)
                        : Stream.of(
                            form.substring(0, LONGEST_PIECE),
                            "##" + form.substring(LONGEST_PIECE)));
    return Stream.concat(Stream.of("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"), pieces)
        .distinct()
        .limit(VOCABULARY)
        .collect(Collectors.joining("\n", "", "\n"));
  }

  private Map<String, int[]> shapes() {
    Map<String, int[]> shapes = new LinkedHashMap<>();
    shapes.put("embeddings.word_embeddings.weight", new int[] {VOCABULARY, width});
    shapes.put("embeddings.position_embeddings.weight", new int[] {POSITIONS, width});
    shapes.put("embeddings.token_type_embeddings.weight", new int[] {2, width});
    addLayer(shapes, "embeddings.LayerNorm", width);
    for (int i = 0; i < layers; i++) {
      String layer = "encoder.layer." + i + ".";
      for (String part : List.of("self.query", "self.key", "self.value", "output.dense")) {
        addLayer(shapes, layer + "attention." + part, width, width);
      }
      addLayer(shapes, layer + "attention.output.LayerNorm", width);
      addLayer(shapes, layer + "intermediate.dense", 4 * width, width);
      addLayer(shapes, layer + "output.dense", width, 4 * width);
      addLayer(shapes, layer + "output.LayerNorm", width);
    }
    return shapes;
  }

  private static void addLayer(Map<String, int[]> shapes, String name, int... shape) {
    shapes.put(name + ".weight", shape);
    shapes.put(name + ".bias", new int[] {shape[0]});
  }
}
