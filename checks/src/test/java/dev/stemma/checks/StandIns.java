package dev.stemma.checks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.cli.internal.Stemma;
import dev.stemma.cli.internal.Streams;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Tiny things to take the place of real encoders, treebanks and models. */
final class StandIns {
  static final String ENCODER = "../transformer/src/test/resources/encoders/bert";
  static final String TREEBANK = "src/test/resources/treebank.conllu";
  static final List<String> TWO_STEPS = List.of("--max-steps", "2", "--segmenter-steps", "2");

  private StandIns() {}

  /** Trains a model of every task. */
  static Path model(Path folder) {
    List<String> command =
        new ArrayList<>(
            List.of(
                "train", "--encoder", ENCODER, "--train", TREEBANK, "--out", folder.toString()));
    command.addAll(TWO_STEPS);
    command.add("--allow-unknown-words"); // The tiny encoder knows only letters.
    run(command);
    return folder;
  }

  /** Runs a command in this process, with a sentence on standard input, and expects success. */
  static void run(List<String> arguments) {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status = Stemma.run(streams(err), arguments.toArray(String[]::new));
    assertThat(status).as("%s%n%s", arguments, err.toString(StandardCharsets.UTF_8)).isZero();
  }

  static Streams streams(OutputStream err) {
    return new Streams(
        new ByteArrayInputStream("She wants to leave.\n".getBytes(StandardCharsets.UTF_8)),
        OutputStream.nullOutputStream(),
        new PrintStream(err, true, StandardCharsets.UTF_8),
        false,
        false);
  }
}
