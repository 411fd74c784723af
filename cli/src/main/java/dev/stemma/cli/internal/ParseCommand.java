package dev.stemma.cli.internal;

import dev.stemma.parser.Input;
import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.ParseOptions;
import dev.stemma.parser.Parser;
import dev.stemma.parser.SentenceWriter;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.transformer.task.TokenClassifier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code stemma parse}. */
@Command(
    name = "parse",
    description =
        "Parses raw text, tables or CoNLL-U. Columns that the model does not predict are kept.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class ParseCommand implements Runnable {

  enum OnError {
    FAIL,
    KEEP
  }

  enum OffsetUnit {
    UTF16,
    CODE_POINTS
  }

  private final Streams streams;

  @Parameters(paramLabel = "FILE", description = InputFlags.FILES)
  private List<Path> files = new ArrayList<>();

  @Mixin private InputFlags input;

  @Mixin private ModelFlags model;

  @Option(
      names = "--output",
      paramLabel = "FORMAT",
      description =
          "conllu (default), csv (a word a row; the default for -o NAME.csv), json (a sentence a line), tree (a drawing for the terminal) or svg.")
  private @Nullable OutputFormat output;

  @Mixin private OutputFlag target;

  @Option(
      names = "--algorithm",
      paramLabel = "NAME",
      description = "mst or eisner (default: the model's).")
  private @Nullable TreeAlgorithm algorithm;

  @Option(
      names = "--entities",
      paramLabel = "NAME|DIR",
      description = "A tagger, whose entities go into MISC as NER=B-PER.")
  private @Nullable String entities;

  @Option(names = "--scores", description = "Add the probabilities HeadProb and LabelProb to MISC.")
  private boolean scores;

  @Option(
      names = "--offsets",
      description = "Add each token's place in raw text to MISC, as TokenRange.")
  private boolean offsets;

  @Option(
      names = "--offset-unit",
      paramLabel = "UNIT",
      description =
          "utf16, as in Java and JavaScript (default), or code-points, as in Python and R (the default of csv).")
  private @Nullable OffsetUnit offsetUnit;

  @Option(
      names = "--on-error",
      paramLabel = "ACTION",
      description = "At a bad sentence: fail (default), or keep it under an error comment.")
  private OnError onError = OnError.FAIL;

  @Mixin private DeviceFlags device;

  ParseCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    OutputFormat format =
        Objects.requireNonNullElse(output, target.isCsv() ? OutputFormat.CSV : OutputFormat.CONLLU);
    boolean inCodePoints =
        offsetUnit == null ? format == OutputFormat.CSV : offsetUnit == OffsetUnit.CODE_POINTS;
    List<Path> paths = input.paths(files);
    List<Input> given =
        input.inputs(streams, files).stream()
            .map(i -> i.withCodePointOffsets(inCodePoints))
            .toList();
    if (format != OutputFormat.CONLLU) {
      target.requireApart(paths);
    }
    List<Input> inputs = target.requireApartUnlessConllu(paths, given);
    target.requireApart(model::files);
    target.requireApart(() -> entities == null ? List.of() : TaskFlags.filesOf(entities));
    device.use(
        streams,
        opened -> {
          try (SentenceWriter out = target.sentences(streams, format);
              Parser parser = model.load(opened).with(options(format));
              SentenceWriter marker =
                  entities == null
                      ? null
                      : new EntityMarker(TokenClassifier.load(opened, entities), out);
              StatusLine status = new StatusLine(streams)) {
            var display =
                new ParsingDisplay(
                    marker == null ? out : marker,
                    status,
                    paths,
                    !(target.isStandard() && streams.outIsTerminal()));
            parser.parse(
                inputs.stream().map(source -> source.withProgress(display::read)).toList(),
                display);
            display.finish();
          }
        });
  }

  private ParseOptions options(OutputFormat format) {
    ParseOptions options =
        ParseOptions.defaults()
            .withScores(scores)
            .withOffsets(
                offsets
                    || offsetUnit != null
                    || format == OutputFormat.JSON
                    || format == OutputFormat.CSV)
            .withRejectedKept(onError == OnError.KEEP);
    return algorithm == null ? options : options.withAlgorithm(algorithm);
  }
}
