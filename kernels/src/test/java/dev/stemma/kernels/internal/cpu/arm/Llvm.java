package dev.stemma.kernels.internal.cpu.arm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** LLVM's tools for AArch64, in the version that bin/lib/emulators.sh installs. */
final class Llvm {
  private Llvm() {}

  static String run(String tool, List<String> input, String... flags)
      throws IOException, InterruptedException {
    Path file = Files.write(Files.createTempFile("stemma", ".s"), input);
    List<String> command =
        new ArrayList<>(List.of(tool + "-19", "-mattr=+dotprod,+i8mm,+bf16", file.toString()));
    command.addAll(List.of(flags));
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.waitFor()).as(output).isZero();
      return output;
    } finally {
      Files.delete(file);
    }
  }
}
