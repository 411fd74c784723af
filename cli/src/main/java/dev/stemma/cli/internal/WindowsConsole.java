package dev.stemma.cli.internal;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;

/**
 * Text in any script under Windows, where Java's arguments and the console's bytes are otherwise in
 * a code page of a few hundred characters.
 */
@SuppressWarnings("restricted")
public final class WindowsConsole {
  private static final int STD_INPUT_HANDLE = -10;
  private static final int CP_UTF8 = 65_001;
  private static final int ENABLE_VIRTUAL_TERMINAL_PROCESSING = 4;

  private WindowsConsole() {}

  /** Has the console show UTF-8 until the program ends, and obey escape sequences. */
  public static void prepare() {
    int before = (int) kernel32("GetConsoleOutputCP");
    if (before != 0 && before != CP_UTF8) {
      kernel32("SetConsoleOutputCP", CP_UTF8);
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> kernel32("SetConsoleOutputCP", before)));
    }
    for (int descriptor = 1; descriptor <= 2; descriptor++) {
      if (isConsole(descriptor)) {
        kernel32(
            "SetConsoleMode",
            handle(descriptor),
            mode(descriptor) | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
      }
    }
  }

  /** Whether standard input (0), output (1) or error (2) is the console. */
  public static boolean isConsole(int descriptor) {
    return mode(descriptor) >= 0;
  }

  /** Standard input, with what is typed at the console in UTF-8. */
  public static InputStream input() {
    return isConsole(0) ? new Keyboard() : System.in;
  }

  /** The arguments as they were typed, where Java has put a ? for what the code page lacks. */
  public static String[] arguments(Class<?> main, String[] decoded) {
    List<String> all = commandLine();
    int place = all.indexOf(main.getName());
    List<String> typed = all.subList(place + 1, all.size());
    Charset page = Charset.forName(System.getProperty("native.encoding"), UTF_8);
    return place < 0 || page.newEncoder().canEncode(String.join(" ", typed))
        ? decoded
        : typed.stream().flatMap(WindowsConsole::expand).toArray(String[]::new);
  }

  /** Under Windows a program expands its own wildcards. A ? more likely ends a question. */
  private static Stream<String> expand(String argument) {
    String pattern =
        argument.substring(Math.max(argument.lastIndexOf('\\'), argument.lastIndexOf('/')) + 1);
    String folder = argument.substring(0, argument.length() - pattern.length());
    String[] names =
        pattern.contains("*")
            ? new File(folder + ".")
                .list((_, name) -> FilenameUtils.wildcardMatch(name, pattern, IOCase.INSENSITIVE))
            : null;
    return names == null || names.length == 0
        ? Stream.of(argument)
        : Stream.of(names).sorted().map(name -> folder + name);
  }

  private static List<String> commandLine() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment count = arena.allocate(JAVA_INT);
      long words =
          call("shell32.dll", "CommandLineToArgvW", kernel32("GetCommandLineW"), count.address());
      MemorySegment pointers = MemorySegment.ofAddress(words).reinterpret(Long.MAX_VALUE);
      List<String> arguments = new ArrayList<>();
      for (int i = 0; i < count.get(JAVA_INT, 0); i++) {
        arguments.add(
            pointers.getAtIndex(ADDRESS, i).reinterpret(Long.MAX_VALUE).getString(0, UTF_16LE));
      }
      return arguments;
    }
  }

  /** Hands each line on as it is entered. A line that begins with Ctrl+Z or Ctrl+D ends them. */
  private static final class Keyboard extends InputStream {
    private static final int LONGEST_LINE = 1 << 14;

    private ByteArrayInputStream line = new ByteArrayInputStream(new byte[0]);
    private boolean ended;

    @Override
    public int read() throws IOException {
      return line().read();
    }

    @Override
    public int read(byte[] to, int first, int length) throws IOException {
      return line().read(to, first, length);
    }

    private ByteArrayInputStream line() throws IOException {
      if (line.available() > 0 || ended) {
        return line;
      }
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment text = arena.allocate(JAVA_CHAR, LONGEST_LINE + 1);
        long count = arena.allocate(JAVA_INT).address();
        if ((int) kernel32("ReadConsoleW", handle(0), text.address(), LONGEST_LINE, count) == 0) {
          throw new IOException("the console cannot be read");
        }
        String typed = text.getString(0, UTF_16LE);
        ended = typed.isEmpty() || typed.startsWith("\032") || typed.startsWith("\004");
        line = new ByteArrayInputStream(ended ? new byte[0] : typed.getBytes(UTF_8));
        return line;
      }
    }
  }

  /** Negative for a file or a pipe. */
  private static int mode(int descriptor) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment mode = arena.allocate(JAVA_INT);
      return (int) kernel32("GetConsoleMode", handle(descriptor), mode.address()) == 0
          ? -1
          : mode.get(JAVA_INT, 0);
    }
  }

  private static long handle(int descriptor) {
    return kernel32("GetStdHandle", STD_INPUT_HANDLE - descriptor);
  }

  private static long kernel32(String name, long... arguments) {
    return call("kernel32.dll", name, arguments);
  }

  /** Linking a signature takes milliseconds, so all share one and ignore what they do not need. */
  private static long call(String library, String name, long... arguments) {
    long[] a = Arrays.copyOf(arguments, 5);
    try {
      return (long)
          Linker.nativeLinker()
              .downcallHandle(
                  FunctionDescriptor.of(
                      JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG))
              .invokeExact(
                  SymbolLookup.libraryLookup(library, Arena.global()).findOrThrow(name),
                  a[0],
                  a[1],
                  a[2],
                  a[3],
                  a[4]);
    } catch (Throwable failure) {
      throw new IllegalStateException("A call of " + name + " failed", failure);
    }
  }
}
