package dev.stemma.cli.internal;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;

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
  static Streams none() {
    PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream());
    return new Streams(InputStream.nullInputStream(), nowhere, nowhere, false, false);
  }
}
