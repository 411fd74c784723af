package dev.stemma.parser.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.internal.Json;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Manifest;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.Tokenizer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A parser keeps the pieces that it was trained on, where the tokenizer's files disagree. */
class StoredPiecesTest {
  private static final Path FIXTURES = Path.of("../transformer/src/test/resources");

  @TempDir Path published;
  @TempDir Path folder;
  @TempDir Path saved;

  /** Format 0 stands for a published checkpoint. Its tokenizer.json keeps the case. */
  @ParameterizedTest
  @CsvSource({
    "bert, 0, the",
    "bert, 1, The",
    "bert, 2, the",
    "modernbert, 0, The",
    "modernbert, 1, The",
    "modernbert, 2, the"
  })
  void evenWhenItIsSavedAgain(String family, int format, String seen) throws IOException {
    var config = (ObjectNode) Json.read(FIXTURES.resolve("encoders/" + family + "/config.json"));
    Json.write(published.resolve("config.json"), config.put("vocab_size", 300));
    Files.copy(
        FIXTURES.resolve("tokenizers/bert-cased/tokenizer.json"),
        published.resolve("tokenizer.json"));
    Json.write(
        published.resolve("tokenizer_config.json"),
        Json.object().put("tokenizer_class", "BertTokenizer").put("do_lower_case", true));
    if (format > 0) {
      AtomicFolder.replace(folder, to -> copy(published, to));
      var manifest = (ObjectNode) Json.read(folder.resolve(Manifest.FILE));
      Json.write(folder.resolve(Manifest.FILE), manifest.put("format_version", format));
    }

    EncoderOptions options = EncoderOptions.defaults().withRandomWeights(1);
    try (Device device = Device.open(DeviceOptions.defaults().withName("reference"));
        Encoder encoder =
            ModelFolder.loadEncoder(
                device, (format > 0 ? folder : published).toString(), options)) {
      assertThat(read(encoder.tokenizer())).isEqualTo(seen);
      AtomicFolder.replace(saved, encoder::save);
    }
    assertThat(read(ModelFolder.loadTokenizer(saved.toString()))).isEqualTo(seen);
  }

  private static void copy(Path from, Path to) {
    for (String name : List.of("config.json", "tokenizer.json", "tokenizer_config.json")) {
      Disk.copy(from.resolve(name), to.resolve(name));
    }
  }

  private static String read(Tokenizer tokenizer) {
    return tokenizer.decode(tokenizer.encodeWord("The"));
  }
}
