package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlagNamesTest {
  @ParameterizedTest
  @CsvSource({
    "Set `withEncoding(UTF-16LE)`., Set --encoding UTF-16LE.",
    "`withFormat(TOKENS)` or `resume()`, --input tokens or --resume",
    "Lower `maxSteps`, Lower --max-steps",
    "`recipe(TWO_STAGE)`, --recipe two-stage",
    "`notes`.txt costs $1, `notes`.txt costs $1"
  })
  void settingsBecomeFlagsAndOtherTextStays(String library, String command) {
    assertThat(FlagNames.in(library)).isEqualTo(command);
  }
}
