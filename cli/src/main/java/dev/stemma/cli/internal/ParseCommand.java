package dev.stemma.cli.internal;

import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.FileParser;
import dev.stemma.parser.internal.io.InputFormat;
import dev.stemma.parser.internal.io.Reading;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.output.OutputFormat;
import dev.stemma.parser.internal.store.BundledModel;
import dev.stemma.parser.internal.tree.TreeAlgorithm;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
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

  private final Streams streams;

  @Parameters(
      paramLabel = "FILE",
      description = "Plain, .gz, .xz or .bz2 (default: standard input).")
  private List<Path> files = new ArrayList<>();

  @Option(names = "--text", paramLabel = "TEXT", description = "The input itself.")
  private @Nullable String text;

  @Option(
      names = "--model",
      paramLabel = "DIR",
      description = "A trained model (default: the bundled English one).")
  private @Nullable Path model;

  @Option(
      names = "--graph-model",
      paramLabel = "DIR",
      description = "A model whose graph joins the tree of --model.")
  private @Nullable Path graphModel;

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
  private @Nullable Path outputFile;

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
  private FileParser.OnError onError = FileParser.OnError.FAIL;

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of the input (default: UTF-8).")
  private @Nullable Charset encoding;

  @Mixin private DeviceFlags device;

  ParseCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    if (text != null && !files.isEmpty()) {
      throw new InvalidInputException("There are both files and --text. Give one or the other.");
    }
    List<Input> inputs = text == null ? Input.of(files, streams) : List.of(Input.of(text));
    device.use(
        streams,
        opened -> {
          try (Output out = Output.open(outputFile, streams);
              Annotator loaded = load(opened)) {
            parse(loaded, inputs, out);
            out.commit();
          }
        });
  }

  private Annotator load(Device opened) {
    Function<Path, Annotator> loader =
        folder ->
            graphModel == null
                ? Annotator.load(opened, folder)
                : Annotator.load(opened, folder, graphModel);
    return model == null ? BundledModel.read(loader) : loader.apply(model);
  }

  private void parse(Annotator loaded, List<Input> inputs, Output out) {
    Decoding decoding = new Decoding(algorithm, scores);
    Reading reading = new Reading(input, encoding, offsets || output == OutputFormat.JSON);
    boolean onScreen =
        streams.outIsTerminal() && (outputFile == null || Output.isStandard(outputFile));
    try (StatusLine status = new StatusLine(streams)) {
      ParsingDisplay display = new ParsingDisplay(status, inputs, !onScreen);
      try (FileParser parser =
          new FileParser(loaded, decoding, output.writer(out.stream()), display)) {
        for (Input source : inputs) {
          parser.parse(
              () -> source.sentences(reading, loaded.segmenter(), parser::flush),
              inputs.size() > 1 ? source.name() : null,
              onError);
        }
        parser.finish();
      }
      display.finish();
    }
  }
}
