package dev.stemma.cli.internal;

import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.ParseOptions;
import dev.stemma.parser.Parser;
import dev.stemma.parser.SavedModel;
import dev.stemma.parser.SentenceWriter;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code stemma parse}. */
@Command(
    name = "parse",
    description = "Parses raw text or CoNLL-U. Columns that the model does not predict are kept.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class ParseCommand implements Runnable {

  enum OnError {
    FAIL,
    KEEP
  }

  private final Streams streams;

  @Parameters(
      paramLabel = "FILE",
      description = "Plain, .gz, .xz or .bz2 (default: standard input).")
  private List<Path> files = new ArrayList<>();

  @Option(names = "--text", paramLabel = "TEXT", description = "The input itself.")
  private @Nullable String text;

  @Option(
      names = "--model",
      paramLabel = "DIR|NAME",
      description =
          "A model's folder, or OWNER/NAME on the hub (default: the bundled English one).")
  private @Nullable String model;

  @Option(
      names = "--graph-model",
      paramLabel = "DIR|NAME",
      description = "A model whose graph joins the tree of --model.")
  private @Nullable String graphModel;

  @Option(
      names = "--input",
      paramLabel = "FORMAT",
      description =
          "auto (default), conllu, text, lines (a sentence a line) or tokens (the same, split at white space).")
  private InputFormat input = InputFormat.AUTO;

  @Option(
      names = "--output",
      paramLabel = "FORMAT",
      description =
          "conllu (default), json (a sentence a line), tree (a drawing for the terminal) or svg.")
  private OutputFormat output = OutputFormat.CONLLU;

  @Option(
      names = "-o",
      paramLabel = "FILE",
      description = "Write here, compressed if the name ends in .gz, .xz or .bz2.")
  private Path outputFile = Path.of("-");

  @Option(
      names = "--algorithm",
      paramLabel = "NAME",
      description = "mst or eisner (default: the model's).")
  private @Nullable TreeAlgorithm algorithm;

  @Option(names = "--scores", description = "Add the probabilities HeadProb and LabelProb to MISC.")
  private boolean scores;

  @Option(
      names = "--offsets",
      description = "Add each token's place in raw text to MISC, as TokenRange.")
  private boolean offsets;

  @Option(
      names = "--on-error",
      paramLabel = "ACTION",
      description = "At a bad sentence: fail (default), or keep it under an error comment.")
  private OnError onError = OnError.FAIL;

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of the input (default: UTF-8).")
  private Charset encoding = StandardCharsets.UTF_8;

  @Mixin private DeviceFlags device;

  ParseCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    if (text != null && !files.isEmpty()) {
      throw new InvalidInputException("There are both files and --text. Give one or the other.");
    }
    List<Path> named = files.isEmpty() ? List.of(Path.of("-")) : files;
    Stream<Input> sources =
        text == null ? named.stream().map(streams::input) : Stream.of(Input.ofText(text, "--text"));
    List<Input> inputs =
        sources.map(source -> source.withFormat(input).withEncoding(encoding)).toList();
    boolean toStandard = Streams.isStandardOutput(outputFile);
    device.use(
        streams,
        opened -> {
          try (SentenceWriter out = streams.writer(outputFile, output);
              Parser parser = load(opened).with(options());
              StatusLine status = new StatusLine(streams)) {
            var display =
                new ParsingDisplay(out, status, named, !(toStandard && streams.outIsTerminal()));
            parser.parse(
                inputs.stream().map(source -> source.withProgress(display::read)).toList(),
                display);
            display.finish();
          }
        });
  }

  private Parser load(Device opened) {
    SavedModel first = model == null ? SavedModel.english() : SavedModel.named(model);
    return graphModel == null
        ? Parser.load(first, opened)
        : Parser.load(first, SavedModel.named(graphModel), opened);
  }

  private ParseOptions options() {
    ParseOptions options =
        ParseOptions.defaults()
            .withScores(scores)
            .withOffsets(offsets || output == OutputFormat.JSON)
            .withRejectedKept(onError == OnError.KEEP);
    return algorithm == null ? options : options.withAlgorithm(algorithm);
  }
}
