package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Has bash complete lines with the script. */
class CompletionCommandTest extends CommandFixture {
  private static final String PRESS_TAB =
      "source \"$0\"; COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); _stemma; echo \"${COMPREPLY[*]}\"";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          p                            | pretrain parse
          --v                          | --version
          parse --model m --al         | --algorithm
          parse --input t              | text tokens table
          train --recipe t             | two-stage
          train --tasks tree,graph,s   | tree,graph,segment
          embed --device c             | cpu cuda
          doctor --precision b         | bf16
          parse --model m              | ''
          eval g                       | ''
          """)
  void offersWhatTheFlagsTake(String typed, String offered) throws Exception {
    Path script = file("completion", run("completion").succeeded());
    String[] command = words("bash", "-c", PRESS_TAB, script, "stemma", List.of(typed.split(" ")));

    Process bash = new ProcessBuilder(command).redirectErrorStream(true).start();

    assertThat(bash.inputReader(StandardCharsets.UTF_8).lines()).containsExactly(offered);
    assertThat(bash.waitFor()).isZero();
  }
}
