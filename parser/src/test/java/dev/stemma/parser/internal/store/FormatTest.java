package dev.stemma.parser.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Parser;
import dev.stemma.parser.SavedModel;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A folder of each format version, as a release wrote it. Never write these files again. */
class FormatTest {
  @ParameterizedTest
  @ValueSource(strings = "format-1")
  void anOldModelParsesAsItDid(String version) {
    Path folder = Path.of("src/test/resources", version);
    List<Sentence> expected = Treebanks.read(List.of(folder.resolve("parsed.conllu")), null);
    List<Sentence> bare = expected.stream().map(sentence -> Sentence.of(sentence.forms())).toList();

    try (Parser parser =
        Parser.load(folder.resolve("model"), DeviceOptions.defaults().withName("cpu"))) {
      assertThat(parser.parseAll(bare)).isEqualTo(expected);
    }
  }

  /**
   * With every head, a segmenter, the attention hint and the mix of layers, in 8 bits. Format 2
   * adds folding, a lexicon, rules and the record of precision, and format 3 a rescorer and two
   * languages.
   */
  @ParameterizedTest
  @ValueSource(strings = {"format-1/all-tasks", "format-2", "format-3"})
  void anOldModelParsesRawTextAsItDid(String version) throws IOException {
    Path folder = Path.of("src/test/resources", version);
    try (Parser parser =
        Parser.load(folder.resolve("model"), DeviceOptions.defaults().withName("cpu"))) {
      List<Sentence> parsed = parser.parse(Files.readString(folder.resolve("text.txt")));
      assertThat(folder.resolve("parsed.conllu"))
          .hasContent(parsed.stream().map(Sentence::toConllu).collect(Collectors.joining()));
    }
  }

  @Test
  void theFastParserOfFormat3ParsesAsItDid() throws IOException {
    Path folder = Path.of("src/test/resources/format-3");
    try (Device cpu =
            Device.open(
                DeviceOptions.defaults()
                    .withName("cpu")
                    .withPrecision(DeviceOptions.Precision.FP32));
        Parser parser = Parser.load(SavedModel.at(folder.resolve("model")).fast(), cpu)) {
      List<Sentence> parsed = parser.parse(Files.readString(folder.resolve("text.txt")));
      assertThat(folder.resolve("parsed-fast.conllu"))
          .hasContent(parsed.stream().map(Sentence::toConllu).collect(Collectors.joining()));
    }
  }
}
