package dev.stemma.cli.internal;

import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.tensor.InvalidInputException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a command reads the text, tables or CoNLL-U in its files. */
final class InputFlags {
  static final String FILES = "Plain, .gz, .xz or .bz2 (default: standard input).";

  @Option(names = "--text", paramLabel = "TEXT", description = "The input itself.")
  private @Nullable String text;

  @Option(
      names = "--input",
      paramLabel = "FORMAT",
      description =
          "auto (default), conllu, text, table (CSV, TSV or JSONL), lines (a sentence a line) or tokens (the same, split at white space).")
  private InputFormat format = InputFormat.AUTO;

  @Option(
      names = "--text-column",
      paramLabel = "NAME",
      description =
          "A table's column of text (default: text), or its number if there is no header.")
  private @Nullable String textColumn;

  @Option(
      names = "--id-column",
      paramLabel = "NAME",
      description = "A table's column of ids (default: id or doc_id, or else the row's number).")
  private @Nullable String idColumn;

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of the input (default: UTF-8).")
  private Charset encoding = StandardCharsets.UTF_8;

  /** The files that will be read, with {@code -} for standard input. */
  List<Path> paths(List<Path> files) {
    if (text != null && !files.isEmpty()) {
      throw new InvalidInputException("There are both files and --text. Give one or the other.");
    }
    return text == null && files.isEmpty() ? List.of(Path.of("-")) : files;
  }

  /** One for each of the {@link #paths}, or else the text. */
  List<Input> inputs(Streams streams, List<Path> files) {
    List<Path> paths = paths(files);
    Stream<Input> sources =
        text == null ? paths.stream().map(streams::input) : Stream.of(Input.ofText(text, "--text"));
    return sources.map(this::configured).toList();
  }

  private Input configured(Input source) {
    Input input = source.withFormat(format).withEncoding(encoding);
    input = textColumn == null ? input : input.withTextColumn(textColumn);
    return idColumn == null ? input : input.withIdColumn(idColumn);
  }
}
