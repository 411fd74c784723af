package dev.stemma.cli.internal;

import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SentenceWriter;
import dev.stemma.tensor.InvalidInputException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code stemma show}. */
@Command(
    name = "show",
    description = "Draws or converts the trees of CoNLL-U as they are, with no model.",
    sortOptions = false)
final class ShowCommand implements Runnable {
  private final Streams streams;

  @Parameters(paramLabel = "FILE", description = InputFlags.FILES)
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--output",
      paramLabel = "FORMAT",
      description = "tree (default, a drawing for the terminal), svg, json, csv or conllu.")
  private @Nullable OutputFormat output;

  @Option(
      names = "--id",
      paramLabel = "ID",
      description =
          "Only the sentence with this sent_id, or with none and this number in its file. May be repeated.")
  private Set<String> ids = new LinkedHashSet<>();

  @Mixin private OutputFlag target;

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of the input (default: UTF-8).")
  private Charset encoding = StandardCharsets.UTF_8;

  ShowCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    List<Path> paths = files.isEmpty() ? List.of(Path.of("-")) : files;
    List<Input> inputs =
        paths.stream()
            .map(file -> streams.input(file).withFormat(InputFormat.CONLLU).withEncoding(encoding))
            .toList();
    target.requireApart(paths);
    OutputFormat format =
        Objects.requireNonNullElse(output, target.isCsv() ? OutputFormat.CSV : OutputFormat.TREE);
    Selection selection = new Selection();
    Set<String> missing = new LinkedHashSet<>(ids);
    try (SentenceWriter out = target.sentences(streams, format)) {
      inputs.forEach(input -> copy(input, selection, out, missing));
      if (!missing.isEmpty()) {
        throw new InvalidInputException(
            "No sentence has the id '%s'. Give what follows '# sent_id =', with one --id for each."
                .formatted(String.join("' or '", missing)));
      }
      out.finish();
    }
  }

  private void copy(Input input, Selection selection, SentenceWriter out, Set<String> missing) {
    try (Stream<Sentence> sentences = input.sentences()) {
      selection.startFile();
      for (Iterator<Sentence> rest = sentences.iterator(); rest.hasNext(); ) {
        Sentence sentence = rest.next();
        selection.see(sentence);
        String id = selection.id();
        if (ids.isEmpty() || ids.contains(id)) {
          missing.remove(id);
          out.write(selection.pick(sentence));
        }
      }
    }
  }
}
