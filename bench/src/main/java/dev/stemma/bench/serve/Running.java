package dev.stemma.bench.serve;

import dev.stemma.bench.studies.ResidentMemory;
import dev.stemma.tensor.InvalidInputException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** A {@code stemma} command that stays alive, and warm, between rounds. */
final class Running implements AutoCloseable {
  final Process process;

  Running(List<String> command, ProcessBuilder.Redirect errors) {
    try {
      process = new ProcessBuilder(command).redirectError(errors).start();
    } catch (IOException e) {
      throw new InvalidInputException(
          "Cannot start " + command.getFirst() + ". Set STEMMA_COMMAND to the stemma script.", e);
    }
  }

  /** For {@code parse --input lines}: sends all the lines at once, and returns their parses. */
  List<String> parse(List<String> lines) throws IOException {
    PrintStream in = new PrintStream(process.getOutputStream(), true, StandardCharsets.UTF_8);
    Thread.ofPlatform().start(() -> in.print(String.join("\n", lines) + "\n"));
    BufferedReader out = process.inputReader(StandardCharsets.UTF_8);
    List<String> parses = new ArrayList<>();
    StringBuilder parse = new StringBuilder();
    while (parses.size() < lines.size()) {
      String line = out.readLine();
      if (line == null) {
        throw new InvalidInputException("The command line stopped. See its message above.");
      }
      parse.append(line).append('\n');
      if (line.isEmpty()) {
        parses.add(parse.toString());
        parse.setLength(0);
      }
    }
    return parses;
  }

  double residentMebibytes() {
    return ResidentMemory.now(process.pid());
  }

  @Override
  public void close() {
    process.toHandle().destroy();
    process.onExit().join();
  }
}
