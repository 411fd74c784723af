package dev.stemma.cli;

import dev.stemma.cli.internal.HeapSweeper;
import dev.stemma.cli.internal.LibraryNotes;
import dev.stemma.cli.internal.Stemma;
import dev.stemma.cli.internal.Streams;
import dev.stemma.cli.internal.WarmUp;
import dev.stemma.cli.internal.WindowsConsole;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/** The {@code stemma} command. */
public final class Main {
  private static final boolean WINDOWS = System.getProperty("os.name").startsWith("Windows");

  private Main() {}

  /** Runs a command, and exits with 0 when done, 2 for bad usage or input, and 1 otherwise. */
  public static void main(String[] arguments) {
    Locale.setDefault(Locale.Category.FORMAT, Locale.ROOT);
    HeapSweeper.start();
    WarmUp.start(arguments);
    InputStream in = System.in;
    if (WINDOWS) {
      WindowsConsole.prepare();
      in = WindowsConsole.input();
      arguments = WindowsConsole.arguments(Main.class, arguments);
    }
    PrintStream err = System.err;
    System.setErr(new LibraryNotes(err));
    // Unlike System.out, this stream tells when a write fails.
    OutputStream out = new FileOutputStream(FileDescriptor.out);
    boolean redraws = isTerminal(2) && !"dumb".equals(System.getenv("TERM"));
    System.exit(Stemma.run(new Streams(in, out, err, redraws, isTerminal(1)), arguments));
  }

  private static boolean isTerminal(int descriptor) {
    if (WINDOWS) {
      return WindowsConsole.isConsole(descriptor);
    }
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
          .toString()
          .matches("/dev/(pts/|tty).*");
    } catch (IOException _) {
      return Optional.ofNullable(System.console()).map(Console::isTerminal).orElse(false);
    }
  }
}
