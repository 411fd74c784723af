package dev.stemma.cli.internal;

import dev.stemma.parser.DocumentHeader;
import dev.stemma.parser.Input;
import dev.stemma.parser.TableWriter;
import dev.stemma.tensor.Device;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.task.TaskModel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What the commands share that run a task model on lines or rows, and write a table. */
final class TaskFlags {
  private static final int TEXTS_AT_ONCE = 1_024;
  private static final int CHARS_AT_ONCE = 1 << 20;

  /** A task model's {@code load}. */
  interface Loader<M> {
    M load(Device device, String name, EncoderOptions options);
  }

  /**
   * The table that a command writes, less each row's id and the input's other columns.
   *
   * @param rows gives each of some texts its rows, of which there may be none
   */
  record Results(List<String> columns, Function<List<String>, List<List<List<?>>>> rows) {}

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "A table, or a text on each line (default: standard input).")
  private @Nullable Path file;

  @Option(
      names = "--model",
      required = true,
      paramLabel = "NAME|DIR",
      description = "A model on the Hugging Face hub, or a folder.")
  private String model;

  @Option(
      names = "--max-pieces",
      paramLabel = "N",
      description = "The pieces that the model reads at once (default: its own limit).")
  private @Nullable Integer maxPieces;

  @Mixin private InputFlags input;
  @Mixin private OutputFlag target;
  @Mixin private DeviceFlags device;

  static EncoderOptions options(@Nullable Integer maxPieces) {
    EncoderOptions usual = EncoderOptions.defaults();
    return maxPieces == null ? usual : usual.withMaxPieces(maxPieces);
  }

  /** The files of a model that {@code -o} must spare. */
  static List<Path> filesOf(String model) {
    Path folder = Checkpoint.open(model).folder();
    try (Stream<Path> files = Files.walk(folder, 2, FileVisitOption.FOLLOW_LINKS)) {
      return files.filter(path -> !path.toString().endsWith(".csv")).toList();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + folder + ": " + e, e);
    }
  }

  <M extends TaskModel> void run(Streams streams, Loader<M> loader, Function<M, Results> task) {
    List<Path> files = Stream.ofNullable(file).toList();
    Input source = input.inputs(streams, files).getFirst();
    target.requireApart(input.paths(files));
    target.requireApart(() -> filesOf(model));
    device.use(
        streams,
        opened -> {
          try (M loaded = loader.load(opened, model, options(maxPieces))) {
            write(source, task.apply(loaded), streams);
          }
        });
  }

  private void write(Input source, Results results, Streams streams) {
    List<String> columns = Stream.concat(Stream.of("id"), results.columns().stream()).toList();
    try (TableWriter out = target.table(streams, columns);
        StatusLine status = new StatusLine(streams)) {
      var waiting =
          new Object() {
            final List<DocumentHeader> headers = new ArrayList<>();
            final List<String> texts = new ArrayList<>();
            long chars;
            long done;

            void add(DocumentHeader header, String text) {
              headers.add(header);
              texts.add(text);
              chars += text.length();
              if (texts.size() == TEXTS_AT_ONCE || chars > CHARS_AT_ONCE) {
                flush();
              }
            }

            void flush() {
              List<List<List<?>>> rows = results.rows().apply(texts);
              for (int i = 0; i < texts.size(); i++) {
                for (List<?> row : rows.get(i)) {
                  List<Object> cells = new ArrayList<>(row);
                  cells.addFirst(headers.get(i).id());
                  out.write(cells, headers.get(i).meta());
                }
              }
              out.flush();
              done += texts.size();
              if (!(target.isStandard() && streams.outIsTerminal())) {
                status.update(Double.NaN, "%,d texts".formatted(done));
              }
              headers.clear();
              texts.clear();
              chars = 0;
            }
          };
      source.forEachText(waiting::add, waiting::flush);
      waiting.flush();
      out.finish();
    }
  }
}
