package dev.stemma.bench.counts;

import dev.stemma.bench.whole.Sample;
import dev.stemma.tensor.internal.Json;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.transformer.EncoderOptions;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A checkpoint with no weights, since counting needs only shapes. Its vocabulary cuts a sample's
 * words into about as many pieces as BERT's does.
 *
 * @param family bert, xlnet or modernbert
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

  void write(Path folder, Sample sample) {
    boolean xlnet = family.equals("xlnet");
    Json.write(
        folder.resolve("config.json"),
        Json.object()
            .put("model_type", family)
            .put("vocab_size", VOCABULARY)
            .put(xlnet ? "d_model" : "hidden_size", width)
            .put(
                xlnet ? "d_inner" : "intermediate_size",
                family.equals("modernbert") ? 3 * width / 2 : 4 * width)
            .put(xlnet ? "n_layer" : "num_hidden_layers", layers)
            .put(xlnet ? "n_head" : "num_attention_heads", width / HEAD_SIZE));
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
