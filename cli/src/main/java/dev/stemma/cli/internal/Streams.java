package dev.stemma.cli.internal;

import dev.stemma.parser.Input;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.apache.commons.io.input.CloseShieldInputStream;

/**
 * A command's surroundings: results go to {@code out}, and progress to {@code err}. No command
 * closes them: if the shell already has, the JVM keeps a file of its own in that place.
 *
 * @param errIsTerminal whether a person watches {@code err}
 * @param outIsTerminal whether the results appear before them too
 */
public record Streams(
    InputStream in,
    OutputStream out,
    PrintStream err,
    boolean errIsTerminal,
    boolean outIsTerminal) {
  static final String OUT = "standard output";

  /** Prints a line of results. */
  void printLine(String line) {
    try {
      out.write((line + "\n").getBytes(StandardCharsets.UTF_8));
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + OUT + ": " + e.getMessage() + ".", e);
    }
  }

  /** A file, or for {@code -} standard input. */
  Input input(Path file) {
    return file.toString().equals("-")
        ? Input.of(CloseShieldInputStream.wrap(in), "standard input")
        : Input.of(file);
  }

  static Streams none() {
    PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream());
    return new Streams(InputStream.nullInputStream(), nowhere, nowhere, false, false);
  }
}
