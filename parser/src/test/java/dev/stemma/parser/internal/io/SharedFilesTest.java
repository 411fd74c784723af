package dev.stemma.parser.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Entry;
import dev.stemma.parser.Input;
import dev.stemma.parser.SharedData;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The treebanks, and the test files of the Universal Dependencies validator. */
@Tag("external")
class SharedFilesTest {
  /** Invalid files whose meaning is plain; the others must be refused. */
  private static final Set<String> UNTIDY =
      Set.of(
          "extra-empty-line",
          "missing-final-line",
          "non-unix-newline",
          "pseudo-empty-line",
          "seemingly-empty-line",
          "trailing-tab",
          "unicode-normalization");

  static List<Path> valid() throws IOException {
    return SharedData.conlluFiles("").stream()
        .filter(file -> !file.getParent().endsWith("invalid-level1"))
        .toList();
  }

  static List<Path> invalid() throws IOException {
    return SharedData.conlluFiles("conllu-cases/invalid-level1");
  }

  @ParameterizedTest
  @MethodSource("valid")
  void validFilesComeBackByteForByte(Path file) throws IOException {
    List<Entry> entries = read(file);
    assertThat(Texts.refusals(entries)).isEmpty();
    assertThat(
            Arrays.mismatch(
                Texts.written(entries).getBytes(StandardCharsets.UTF_8), Files.readAllBytes(file)))
        .isEqualTo(-1);
  }

  @ParameterizedTest
  @MethodSource("invalid")
  void invalidFilesAreReadAsMeantOrRefusedByLine(Path file) throws IOException {
    List<Entry> entries = read(file);
    if (UNTIDY.contains(file.getFileName().toString().replace(".conllu", ""))) {
      assertThat(Texts.refusals(entries)).isEmpty();
    } else {
      assertThat(Texts.refusals(entries))
          .isNotEmpty()
          .allMatch(message -> message.matches("\\Q" + file + "\\E:\\d+: .+\\. .+\\."));
    }
    assertThat(Texts.content(Texts.written(entries)))
        .isEqualTo(Texts.content(Files.readString(file)));
  }

  private static List<Entry> read(Path file) {
    return Texts.all(Input.of(file));
  }
}
