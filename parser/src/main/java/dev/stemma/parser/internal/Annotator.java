package dev.stemma.parser.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.Column;
import dev.stemma.parser.internal.io.Provenance;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.Example;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.segment.Rescorer;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.store.FastFiles;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.PrecisionRecord;
import dev.stemma.parser.internal.store.SegmenterFiles;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Runner;
import dev.stemma.tensor.internal.Background;
import dev.stemma.tensor.internal.Partition;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.transformer.EncoderOptions;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All the models behind one parse, each there only if its folder has it.
 *
 * @param graphModel a second model, whose graph joins the first one's tree
 * @param runners one for each decoding so far, since only calls that agree in it can share a pass
 */
public record Annotator(
    @Nullable Segmenter segmenter,
    @Nullable ParserModel model,
    @Nullable ParserModel graphModel,
    Map<Decoding, Runner<ParsingPipeline.Job, Runnable>> runners)
    implements AutoCloseable {

  public Annotator(
      @Nullable Segmenter segmenter,
      @Nullable ParserModel model,
      @Nullable ParserModel graphModel) {
    this(segmenter, model, graphModel, new ConcurrentHashMap<>());
  }

  /** Loads a model's folder, for parsing alone. */
  public static Annotator load(Device device, Path folder) {
    return load(device, folder, null);
  }

  /** As {@link #read}, but checks the files first. */
  public static Annotator load(Device device, Path folder, @Nullable Object fast) {
    return AtomicFolder.whileUnchanged(
        folder, () -> read(device, ModelFolder.open(folder), fast), Annotator::close);
  }

  /** Takes over this model of trees and one of graphs that was trained apart. */
  public Annotator withGraphsOf(Annotator graphs) {
    if (segmenter != null && graphs.segmenter != null) {
      graphs.segmenter.close();
    }
    return new Annotator(segmenter == null ? graphs.segmenter : segmenter, model, graphs.model);
  }

  public Set<Task> tasks() {
    Set<Task> tasks = EnumSet.noneOf(Task.class);
    Stream.of(model, graphModel)
        .filter(Objects::nonNull)
        .forEach(m -> tasks.addAll(m.settings().tasks()));
    if (segmenter != null) {
      tasks.add(Task.SEGMENT);
    }
    return tasks;
  }

  Device device() {
    return model == null ? Objects.requireNonNull(segmenter).device() : model.device();
  }

  /** Cuts a sentence into pieces for the first model. This needs no device. */
  Example prepare(Sentence sentence, Decoding decoding) {
    Set<Column> first = columns(model, firstTasks(decoding));
    Set<Column> predicted = EnumSet.noneOf(Column.class);
    predicted.addAll(first);
    predicted.addAll(columns(graphModel, secondTasks(decoding)));
    Sentence input = Provenance.before(sentence, predicted);
    return model == null || first.isEmpty() ? Example.uncut(input) : model.prepare(input);
  }

  /** Parses one batch, in parts if it has more pieces than were guessed. */
  List<Sentence> annotate(List<Example> batch, Decoding decoding) {
    return Partition.evenly(batch, Example::pieces, device().traits().batchPieces()).stream()
        .flatMap(part -> annotatePart(part, decoding).stream())
        .toList();
  }

  private List<Sentence> annotatePart(List<Example> batch, Decoding decoding) {
    Set<Task> first = firstTasks(decoding);
    Set<Task> second = secondTasks(decoding);
    List<Sentence> parsed =
        model == null || model.columns(first).isEmpty()
            ? batch.stream().map(Example::sentence).toList()
            : model.parse(batch, decoding.only(first));
    return graphModel == null || second.isEmpty()
        ? parsed
        : graphModel.parse(
            parsed.stream().map(graphModel::prepare).toList(),
            new Decoding(null, false, second, first.contains(Task.TREE)));
  }

  /** The second model gives the graph, and the tags if the first has none. */
  private Set<Task> secondTasks(Decoding decoding) {
    Set<Task> tasks = EnumSet.noneOf(Task.class);
    if (model != null && graphModel != null) {
      tasks.addAll(graphModel.settings().tasks());
      tasks.removeAll(model.settings().tasks());
      tasks.add(Task.GRAPH);
      tasks.retainAll(decoding.tasks());
    }
    return tasks;
  }

  private Set<Task> firstTasks(Decoding decoding) {
    Set<Task> tasks = new HashSet<>(decoding.tasks());
    tasks.removeAll(secondTasks(decoding));
    return tasks;
  }

  private static Set<Column> columns(@Nullable ParserModel model, Set<Task> tasks) {
    return model == null ? Set.of() : model.columns(tasks);
  }

  @Override
  public void close() {
    if (segmenter != null) {
      segmenter.close();
    }
    Stream.of(model, graphModel).filter(Objects::nonNull).forEach(ParserModel::close);
  }

  /**
   * Reads files that need no check. The segmenter is read beside the parser, on another thread.
   *
   * @param fast what the user calls the model, if its fast parser is wanted. That has no rescorer
   */
  public static Annotator read(Device device, Path files, @Nullable Object fast) {
    if (fast != null) {
      FastFiles.require(files, fast);
    }
    PrecisionRecord record = PrecisionRecord.of(files);
    if (!SegmenterFiles.areIn(files)) {
      return new Annotator(null, readParser(device, files, fast != null, record), null);
    }
    var reading = new Background<>(() -> SegmenterFiles.read(device, files));
    ParserModel model = null;
    try {
      if (ModelFolder.hasParser(files)) {
        model = readParser(device, files, fast != null, record);
      }
      Segmenter segmenter = reading.get();
      var arithmetic = PrecisionRecord.arithmetic(device, record.segmenter());
      segmenter.parameters().freeze(arithmetic);
      Rescorer rescorer =
          model == null || fast != null
              ? null
              : SegmenterFiles.rescorer(device, model.encoder(), files);
      if (rescorer != null) {
        rescorer.model().parameters().freeze(arithmetic);
      }
      return new Annotator(segmenter.rescoredBy(rescorer), model, null);
    } catch (RuntimeException e) {
      reading.drop(Segmenter::close);
      new Annotator(null, model, null).close();
      throw e;
    }
  }

  private static ParserModel readParser(
      Device device, Path files, boolean fast, PrecisionRecord record) {
    ParserModel model =
        fast
            ? FastFiles.read(device, files)
            : ModelFolder.read(device, files, EncoderOptions.defaults());
    model.freeze(PrecisionRecord.arithmetic(device, fast ? record.fast() : record.parser()));
    return model;
  }
}
