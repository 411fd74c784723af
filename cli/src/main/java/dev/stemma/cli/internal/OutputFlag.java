package dev.stemma.cli.internal;

import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.SentenceWriter;
import dev.stemma.parser.TableWriter;
import dev.stemma.parser.TextOutput;
import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** Where a command's results go, and what they may not replace. */
final class OutputFlag {
  private static final String PACKED = "(\\.gz|\\.xz|\\.bz2)?";

  @Option(
      names = "-o",
      paramLabel = "FILE",
      description = "Write here, compressed if the name ends in .gz, .xz or .bz2.")
  private Path file = Path.of("-");

  boolean isStandard() {
    return Set.of("-", "/dev/stdout").contains(file.toString());
  }

  /** Whether the name asks for a table. */
  boolean isCsv() {
    return file.toString().matches("(?is).*\\.csv" + PACKED);
  }

  SentenceWriter sentences(Streams streams, OutputFormat format) {
    if (format != OutputFormat.CONLLU) {
      requireNoTreebank();
    }
    return isStandard()
        ? SentenceWriter.of(streams.out(), Streams.OUT, format)
        : SentenceWriter.open(file, format);
  }

  TextOutput text(Streams streams) {
    requireNoTreebank();
    return isStandard() ? TextOutput.of(streams.out(), Streams.OUT) : TextOutput.open(file);
  }

  TableWriter table(Streams streams, List<String> columns) {
    requireNoTreebank();
    return isStandard()
        ? TableWriter.of(streams.out(), Streams.OUT, columns)
        : TableWriter.open(file, columns);
  }

  /** Refuses to replace any of these files, among which {@code -} is standard input. */
  void requireApart(List<Path> used) {
    for (Path other : used) {
      if (is(other)) {
        throw new InvalidInputException(
            file
                + ": the command reads this file, and this is the output too. Give -o another name.");
      }
    }
  }

  /** As {@link #requireApart(List)}, for files that take time to find. */
  void requireApart(Supplier<List<Path>> used) {
    if (replaces()) {
      requireApart(used.get());
    }
  }

  /**
   * For CoNLL-U with all the sentences of the inputs, which may replace only CoNLL-U. Returns the
   * inputs to read, as it may have to look at one.
   */
  List<Input> requireApartUnlessConllu(List<Path> paths, List<Input> inputs) {
    List<Input> seen = new ArrayList<>(inputs);
    for (int i = 0; i < paths.size(); i++) {
      if (is(paths.get(i))) {
        seen.set(i, inputs.get(i).withDetectedFormat());
        if (seen.get(i).detectFormat() != InputFormat.CONLLU) {
          requireApart(List.of(file));
        }
      }
    }
    return seen;
  }

  /** A pipe does not tell which file it comes from. */
  private void requireNoTreebank() {
    if (replaces() && file.toString().matches("(?is).*\\.(conll(up?|x)?|cupt)" + PACKED)) {
      throw new InvalidInputException(
          file + ": this is CoNLL-U, which only CoNLL-U may replace. Give -o another name.");
    }
  }

  private boolean replaces() {
    return !isStandard() && Files.isRegularFile(file);
  }

  private boolean is(Path other) {
    Path read = other.toString().equals("-") ? Path.of("/dev/stdin") : other;
    try {
      return replaces() && Files.exists(read) && Files.isSameFile(read, file);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + other + ": " + e, e);
    }
  }
}
