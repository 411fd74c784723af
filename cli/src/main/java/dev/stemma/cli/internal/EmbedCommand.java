package dev.stemma.cli.internal;

import dev.stemma.autograd.Step;
import dev.stemma.parser.Input;
import dev.stemma.parser.SavedModel;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Runner;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.Tokenizer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code stemma embed}. */
@Command(
    name = "embed",
    description = "Prints each line's piece ids and last hidden states, as a line of JSON.",
    sortOptions = false,
    abbreviateSynopsis = true)
final class EmbedCommand implements Runnable {
  private final Streams streams;

  @Parameters(arity = "0..1", paramLabel = "FILE", description = "Text (default: standard input).")
  private Path file = Path.of("-");

  @Option(
      names = "--encoder",
      required = true,
      paramLabel = "NAME|DIR",
      description = "A model on the Hugging Face hub, or a folder.")
  private String encoderName;

  @Option(names = "--ids-only", description = "Only tokenize. Lines may then be of any length.")
  private boolean idsOnly;

  @Option(names = "--layers", paramLabel = "N", description = "Keep the encoder's first N layers.")
  private @Nullable Integer layers;

  @Option(names = "--encoding", paramLabel = "NAME", description = "Of the text (default: UTF-8).")
  private Charset encoding = StandardCharsets.UTF_8;

  @Mixin private DeviceFlags device;

  EmbedCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    Input input = streams.input(file).withEncoding(encoding);

    if (idsOnly) {
      Tokenizer tokenizer = SavedModel.loadTokenizer(encoderName);
      input.forEachLine(
          (line, _) ->
              streams.printLine("{\"ids\": " + Arrays.toString(tokenizer.encode(line)) + "}"),
          () -> {});
    } else {
      device.use(streams, opened -> embed(opened, input));
    }
  }

  private void embed(Device opened, Input input) {
    EncoderOptions all = EncoderOptions.defaults();
    try (Encoder encoder =
        SavedModel.loadEncoder(
            opened, encoderName, layers == null ? all : all.withLayers(layers))) {
      encoder.parameters().freeze();
      var runner =
          new Runner<int[], String>(
              opened, ids -> ids.length, batch -> lines(opened, encoder, batch));
      try (var feed = runner.open(streams::printLine)) {
        try {
          input.forEachLine(
              (line, number) -> feed.add(pieces(encoder, line, input.name() + ":" + number)),
              feed::flush);
        } catch (InvalidInputException fault) {
          feed.flush();
          throw fault;
        }
        feed.flush();
      }
    }
  }

  private static int[] pieces(Encoder encoder, String line, String place) {
    int[] ids = encoder.tokenizer().encode(line);
    if (ids.length > encoder.maxPieces() || ids.length == 0) {
      throw new InvalidInputException(
          "%s: the line has %d pieces, and this encoder's limit is 1 to %d. Split it, or pass --ids-only."
              .formatted(place, ids.length, encoder.maxPieces()));
    }
    return ids;
  }

  private static List<String> lines(Device opened, Encoder encoder, List<int[]> batch) {
    try (Step step = Step.inference(opened)) {
      float[] hidden = encoder.encodeWithoutSegments(step, batch.toArray(int[][]::new)).toArray();
      int width = encoder.hiddenSize();
      int cell = 0;
      List<String> lines = new ArrayList<>();
      for (int[] ids : batch) {
        StringJoiner rows = new StringJoiner(", ", "[", "]");
        for (int piece = 0; piece < ids.length; piece++, cell += width) {
          rows.add(Arrays.toString(Arrays.copyOfRange(hidden, cell, cell + width)));
        }
        lines.add("{\"ids\": " + Arrays.toString(ids) + ", \"hidden\": " + rows + "}");
      }
      return lines;
    }
  }
}
