package dev.stemma.parser.internal.precision;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.ParsingPipeline;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.store.FastFiles;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.PrecisionRecord;
import dev.stemma.parser.internal.store.PrecisionRecord.Finding;
import dev.stemma.parser.internal.store.SegmenterFiles;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.transformer.EncoderOptions;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a saved model in int8 with itself in fp32, to find the weights that int8 cannot hold,
 * and whether int7 holds the rest.
 */
public final class Calibration {
  /** Such a sample shows a loss of about a tenth of a point. */
  public static final int WORDS = 10_000;

  /** Each trial parses the sample. What is still in doubt after these stays in higher precision. */
  private static final int MOST_TRIALS = 24;

  /** Loads a network with these arithmetics, and runs it on the sample. */
  interface Network {
    Answers answer(Function<String, Precision> arithmetic);
  }

  private Calibration() {}

  /**
   * Adds the record to a model's folder. Where the CPU has no int8, the record names no network.
   *
   * @param gold annotated sentences, of which a sample is taken
   */
  public static PrecisionRecord record(Device device, Path folder, List<Sentence> gold) {
    PrecisionRecord record;
    if (device.traits().asynchronous()) {
      try (Device cpu = Device.open(DeviceOptions.defaults().withName("cpu"))) {
        record = compare(cpu, folder, gold);
      }
    } else {
      record = compare(device, folder, gold);
    }
    record.addTo(folder);
    return record;
  }

  private static PrecisionRecord compare(Device device, Path folder, List<Sentence> gold) {
    if (!Backend.of(device).hasInt8()) {
      return PrecisionRecord.NONE;
    }
    Path files = ModelFolder.open(folder);
    List<Sentence> sample = sample(gold);
    Network parser =
        parser(() -> ModelFolder.read(device, files, EncoderOptions.defaults()), sample);
    Network fast = parser(() -> FastFiles.read(device, files), sample);
    Network segmenter =
        arithmetic -> {
          try (Segmenter model = SegmenterFiles.read(device, files)) {
            model.parameters().freeze(arithmetic);
            return Answers.ofSegmenter(sample, model);
          }
        };

    return new PrecisionRecord(
        ModelFolder.hasParser(files) ? search(parser, words(sample)) : null,
        SegmenterFiles.areIn(files) ? search(segmenter, words(sample)) : null,
        FastFiles.areIn(files) ? search(fast, words(sample)) : null);
  }

  private static Network parser(Supplier<ParserModel> reader, List<Sentence> sample) {
    // With the forms alone, an answer that the model does not give is not taken for a right one.
    List<Sentence> bare = sample.stream().map(sentence -> Sentence.of(sentence.forms())).toList();
    return arithmetic -> {
      try (ParserModel model = reader.get()) {
        model.freeze(arithmetic);
        model.parseIn(Precision.FP32);
        return Answers.ofParses(sample, ParsingPipeline.parseAll(model, Decoding.DEFAULT, bare));
      }
    };
  }

  /** Moves groups of weights to int8, all at first, and halves each group that does harm. */
  static @Nullable Finding search(Network network, int words) {
    Set<String> higher = Collections.synchronizedSet(new LinkedHashSet<>());
    Answers exact =
        network.answer(
            name -> {
              higher.add(name);
              return Precision.FP32;
            });
    if (!exact.isAnyRight()) {
      return null;
    }
    Answers accepted = exact;
    Deque<List<String>> groups = new ArrayDeque<>(List.of(List.copyOf(higher)));
    for (int trial = 0; trial < MOST_TRIALS && !groups.isEmpty(); trial++) {
      List<String> group = groups.removeFirst();
      Answers answers =
          network.answer(
              name ->
                  higher.contains(name) && !group.contains(name) ? Precision.AUTO : Precision.INT8);
      if (!answers.isWorseThan(exact)) {
        group.forEach(higher::remove);
        accepted = answers;
      } else if (group.size() > 1) {
        groups.addLast(group.subList(0, group.size() / 2));
        groups.addLast(group.subList(group.size() / 2, group.size()));
      }
    }
    Answers coarser =
        network.answer(name -> higher.contains(name) ? Precision.AUTO : Precision.INT7);
    return new Finding(
        List.copyOf(higher),
        words,
        exact.countNotIn(accepted),
        accepted.countNotIn(exact),
        !coarser.isWorseThan(exact));
  }

  /** Evenly from all parts of the data, whose genres may differ. */
  private static List<Sentence> sample(List<Sentence> gold) {
    int count =
        Math.clamp(
            Math.ceilDiv((long) gold.size() * WORDS, Math.max(1, words(gold))), 0, gold.size());
    return IntStream.range(0, count)
        .mapToObj(i -> gold.get((int) ((long) i * gold.size() / count)))
        .toList();
  }

  private static int words(List<Sentence> sentences) {
    return sentences.stream().mapToInt(sentence -> sentence.words().size()).sum();
  }
}
