package dev.stemma.cli.internal;

import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SentenceWriter;
import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code stemma show}. */
@Command(
    name = "show",
    description = "Draws or converts the trees of CoNLL-U as they are, with no model.",
    sortOptions = false)
final class ShowCommand implements Runnable {
  private final Streams streams;

  @Parameters(
      paramLabel = "FILE",
      description = "Plain, .gz, .xz or .bz2 (default: standard input).")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--output",
      paramLabel = "FORMAT",
      description = "tree (default, a drawing for the terminal), svg, json or conllu.")
  private OutputFormat output = OutputFormat.TREE;

  @Option(
      names = "--id",
      paramLabel = "ID",
      description =
          "Only the sentence with this sent_id, or with none and this number in its file. May be repeated.")
  private Set<String> ids = new LinkedHashSet<>();

  @Option(
      names = "-o",
      paramLabel = "FILE",
      description = "Write here, compressed if the name ends in .gz, .xz or .bz2.")
  private Path outputFile = Path.of("-");

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of the input (default: UTF-8).")
  private Charset encoding = StandardCharsets.UTF_8;

  ShowCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    List<Input> inputs =
        (files.isEmpty() ? Stream.of(Path.of("-")) : files.stream())
            .map(file -> streams.input(file).withFormat(InputFormat.CONLLU).withEncoding(encoding))
            .toList();
    files.forEach(this::requireNotTheOutput);
    Set<String> missing = new LinkedHashSet<>(ids);
    try (SentenceWriter out = streams.writer(outputFile, output)) {
      inputs.forEach(input -> copy(input, out, missing));
      if (!missing.isEmpty()) {
        throw new InvalidInputException(
            "No sentence has the id '%s'. Give what follows '# sent_id =', with one --id for each."
                .formatted(String.join("' or '", missing)));
      }
      out.finish();
    }
  }

  private void copy(Input input, SentenceWriter out, Set<String> missing) {
    try (Stream<Sentence> sentences = input.sentences()) {
      long number = 0;
      for (Iterator<Sentence> rest = sentences.iterator(); rest.hasNext(); ) {
        Sentence sentence = rest.next();
        number++;
        String id = sentence.comment("sent_id").orElse(Long.toString(number));
        if (ids.isEmpty() || ids.contains(id)) {
          missing.remove(id);
          out.write(sentence);
        }
      }
    }
  }

  /** A drawing or a few sentences would take the place of the treebank. */
  private void requireNotTheOutput(Path file) {
    try {
      if (Files.isRegularFile(file)
          && Files.exists(outputFile)
          && Files.isSameFile(file, outputFile)) {
        throw new InvalidInputException(file + ": this is the output too. Give -o another name.");
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + file + ": " + e, e);
    }
  }
}
