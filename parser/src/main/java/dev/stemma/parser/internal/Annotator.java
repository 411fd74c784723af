package dev.stemma.parser.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.Column;
import dev.stemma.parser.internal.io.Provenance;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.PrecisionRecord;
import dev.stemma.parser.internal.store.SealedFolder;
import dev.stemma.parser.internal.store.SegmenterFiles;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.EncoderOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All the models behind one parse, each there only if its folder has it.
 *
 * @param graphModel a second model, whose graph joins the first one's tree
 */
public record Annotator(
    @Nullable Segmenter segmenter, @Nullable ParserModel model, @Nullable ParserModel graphModel)
    implements AutoCloseable {

  /** Loads a model's folder, for parsing alone. */
  public static Annotator load(Device device, Path folder) {
    return SealedFolder.whileUnchanged(
        folder, () -> read(device, ModelFolder.open(folder)), Annotator::close);
  }

  /** Loads a model of trees and one of graphs that were trained apart. */
  public static Annotator load(Device device, Path trees, Path graphs) {
    Annotator first = load(device, trees);
    try {
      first.require(Task.TREE, trees);
      Annotator second = load(device, graphs);
      try {
        second.require(Task.GRAPH, graphs);
      } catch (RuntimeException e) {
        second.close();
        throw e;
      }
      if (first.segmenter != null && second.segmenter != null) {
        second.segmenter.close();
      }
      return new Annotator(
          first.segmenter == null ? second.segmenter : first.segmenter, first.model, second.model);
    } catch (RuntimeException e) {
      first.close();
      throw e;
    }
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

  /** A stream of sentences through the models, and then to the output. */
  public Pipeline pipeline(Decoding decoding, Consumer<Sentence> output) {
    Set<Column> predicted = EnumSet.noneOf(Column.class);
    Pipeline models = stages(decoding, output, predicted);
    return ((Pipeline) s -> models.add(Provenance.before(s, predicted))).before(models);
  }

  private Pipeline stages(Decoding decoding, Consumer<Sentence> output, Set<Column> predicted) {
    if (model == null) {
      return output::accept;
    }
    if (graphModel == null || !decoding.tasks().contains(Task.GRAPH)) {
      predicted.addAll(model.columns(decoding.tasks()));
      return new ParsingPipeline(model, decoding, output);
    }
    Set<Task> firstTasks = EnumSet.of(Task.TREE);
    Set<Task> secondTasks = EnumSet.of(Task.GRAPH);
    if (decoding.tasks().contains(Task.TAGS)) {
      (model.settings().tags() == null ? secondTasks : firstTasks).add(Task.TAGS);
    }
    predicted.addAll(model.columns(firstTasks));
    predicted.addAll(graphModel.columns(secondTasks));
    Pipeline second =
        new ParsingPipeline(graphModel, new Decoding(null, false, secondTasks, true), output);
    return new ParsingPipeline(model, decoding.only(firstTasks), second::add).before(second);
  }

  public List<Sentence> annotate(List<Sentence> sentences, Decoding decoding) {
    List<Sentence> annotated = new ArrayList<>();
    try (Pipeline pipeline = pipeline(decoding, annotated::add)) {
      sentences.forEach(pipeline::add);
      pipeline.drain();
    }
    return annotated;
  }

  @Override
  public void close() {
    if (segmenter != null) {
      segmenter.close();
    }
    Stream.of(model, graphModel).filter(Objects::nonNull).forEach(ParserModel::close);
  }

  private void require(Task task, Path folder) {
    if (!tasks().contains(task)) {
      String name = task.name().toLowerCase(Locale.ROOT);
      throw new InvalidInputException(
          "%s: this model predicts no %s. Name one that was trained with `tasks(%s)`."
              .formatted(folder, name, task));
    }
  }

  private static Annotator read(Device device, Path files) {
    PrecisionRecord record = PrecisionRecord.of(files);
    Segmenter segmenter = SegmenterFiles.areIn(files) ? SegmenterFiles.read(device, files) : null;
    try {
      ParserModel model = null;
      if (segmenter == null || ModelFolder.hasParser(files)) {
        model = ModelFolder.read(device, files, EncoderOptions.defaults());
        model.freeze(PrecisionRecord.arithmetic(device, record.parser()));
      }
      if (segmenter != null) {
        segmenter.parameters().freeze(PrecisionRecord.arithmetic(device, record.segmenter()));
      }
      return new Annotator(segmenter, model, null);
    } catch (RuntimeException e) {
      new Annotator(segmenter, null, null).close();
      throw e;
    }
  }
}
