package dev.stemma.bench.counts;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.bench.whole.Sample;
import dev.stemma.bench.whole.ScratchFolder;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.internal.Json;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.Tokenizer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An encoder of which only the shapes are known, which is all that counting and timing need.
 *
 * @param family a model_type
 */
public record BlankEncoder(String family, int layers, int width) {
  static final EncoderOptions OPTIONS = EncoderOptions.defaults().withRandomWeights(1);

  private static final int HEAD_SIZE = 64;
  private static final int VOCABULARY = 28_996;

  private static final int LONGEST_PIECE = 7;

  /** With the sizes of the family's base model. */
  public static BlankEncoder base(String family) {
    return new BlankEncoder(family, family.equals("modernbert") ? 22 : 12, 768);
  }

  /** Fills a folder with a checkpoint that has random weights and this tokenizer. */
  public void saveRandom(Path folder, Tokenizer tokenizer) {
    try (ScratchFolder blank = new ScratchFolder();
        Device device = Device.open(DeviceOptions.defaults().withName("cpu"))) {
      writeConfig(blank.resolve(""), tokenizer.vocabularySize());
      tokenizer.files().forEach(f -> Disk.copy(f, blank.resolve(String.valueOf(f.getFileName()))));
      Encoder.load(device, blank.resolve(""), OPTIONS).save(folder);
    }
  }

  private void writeConfig(Path folder, int vocabulary) {
    List<String> keys =
        switch (family) {
          case "xlnet" -> List.of("d_model", "d_inner", "n_layer", "n_head");
          case "distilbert" -> List.of("dim", "hidden_dim", "n_layers", "n_heads");
          default ->
              List.of(
                  "hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads");
        };
    ObjectNode config =
        Json.object()
            .put("model_type", family)
            .put("vocab_size", vocabulary)
            .put(keys.get(0), width)
            .put(keys.get(1), family.equals("modernbert") ? 3 * width / 2 : 4 * width)
            .put(keys.get(2), layers)
            .put(keys.get(3), width / HEAD_SIZE);
    switch (family) {
      case "modernbert" -> config.put("pad_token_id", 0);
      case "roberta", "mpnet" -> config.put("max_position_embeddings", 514);
      default -> {}
    }
    Json.write(folder.resolve("config.json"), config);
  }

  /** Without weights. The vocabulary cuts the sample into about as many pieces as BERT's does. */
  void write(Path folder, Sample sample) {
    writeConfig(folder, VOCABULARY);
    Json.write(
        folder.resolve("tokenizer_config.json"),
        Json.object().put("tokenizer_class", "BertTokenizer").put("do_lower_case", false));
    Disk.write(folder.resolve("vocab.txt"), vocabulary(sample));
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
}
