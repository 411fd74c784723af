package dev.stemma.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.nn.Initializer;
import dev.stemma.parser.Entry;
import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.ParseOptions;
import dev.stemma.parser.Parser;
import dev.stemma.parser.internal.io.Item;
import dev.stemma.parser.internal.io.ItemReader;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.parser.internal.segment.Features;
import dev.stemma.parser.internal.segment.Passage;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.segment.SegmenterSettings;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.SegmenterFiles;
import dev.stemma.parser.internal.tags.Edit;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.files.AtomicFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A tiny model, input for it, and what the command line makes of both. */
final class Corpora {
  /** It knows the words a to w, and cannot split raw text. */
  static final Path TREE_MODEL = Path.of("../parser/src/test/resources/format-1/model");

  private Corpora() {}

  /** Writes that model, with a segmenter of random weights. */
  static Path writeModel(Path folder) {
    List<Integer> features =
        Features.of(new Passage(lines(0, 50), false)).all().distinct().limit(500).boxed().toList();
    try (Device device = Device.open();
        Segmenter segmenter =
            new Segmenter(
                device, new SegmenterSettings(features, List.of(Edit.NONE), false, null))) {
      segmenter.parameters().initialize(1);
      RandomGenerator random = new SplittableRandom(1);
      for (Tensor value : segmenter.parameters().valuesByName().values()) {
        value.set(Initializer.normal(0.1).sample(value.rows(), value.columns(), random));
      }
      AtomicFolder.replace(
          folder,
          files -> {
            ModelFolder.copyParser(TREE_MODEL, files);
            SegmenterFiles.write(segmenter, files);
          });
    }
    return folder;
  }

  /** Lines of two to nine words. */
  static String lines(long seed, int count) {
    RandomGenerator random = new SplittableRandom(seed);
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < count; i++) {
      text.append(
              random
                  .ints(random.nextInt(2, 10), 'a', 'x')
                  .mapToObj(Character::toString)
                  .collect(Collectors.joining(" ")))
          .append('\n');
    }
    return text.toString();
  }

  /** What {@code stemma parse --on-error keep} writes, by the class that does its work. */
  static List<String> parsedByCommandLine(Path model, InputFormat format, List<Path> files) {
    List<Entry> entries = new ArrayList<>();
    try (Parser parser = Parser.load(model)) {
      parser
          .with(ParseOptions.defaults().withOffsets(false).withRejectedKept(true))
          .parse(
              files.stream().map(file -> Input.of(file).withFormat(format)).toList(), entries::add);
    }
    return sentences(
        OutputFormat.CONLLU
            .format(entries)
            .replace("`withEncoding(windows-1252)`", "--encoding windows-1252"));
  }

  /** Checks a job's CoNLL-U and its rejects. Only the numbering of sentences may differ. */
  static void assertSameParses(Path out, List<String> expected) throws IOException {
    StringBuilder shards = new StringBuilder();
    for (Path shard : list(out.resolve("sentences"))) {
      try (ItemReader reader = Treebanks.open(shard, null)) {
        while (reader.next() instanceof Item.Found found) {
          Treebanks.check(found); // As stage one does.
          shards.append(found.sentence().toConllu());
        }
      }
    }
    assertSameParses(out, sentences(shards.toString()), expected);
  }

  static void assertSameParses(Path out, List<String> parsed, List<String> expected)
      throws IOException {
    List<String> rejects = sentences(Files.readString(out.resolve("rejects.conllu")));
    Map<Boolean, List<String>> byRefusal =
        unnumbered(expected).stream()
            .collect(Collectors.partitioningBy(s -> s.startsWith("# error")));
    assertThat(unnumbered(parsed)).isNotEmpty().isEqualTo(byRefusal.get(false));
    assertThat(unnumbered(rejects)).isEqualTo(byRefusal.get(true));
    List<String> ids =
        Stream.concat(parsed.stream(), rejects.stream())
            .flatMap(String::lines)
            .filter(line -> line.startsWith("# sent_id"))
            .toList();
    assertThat(ids).hasSameSizeAs(expected).doesNotHaveDuplicates();
    assertThat(list(out))
        .map(file -> file.getFileName().toString())
        .containsExactly("_SUCCESS", "rejects.conllu", "sentences");
  }

  static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    }
  }

  private static List<String> sentences(String conllu) {
    return Pattern.compile("(?<=\n\n)").splitAsStream(conllu).filter(s -> !s.isEmpty()).toList();
  }

  private static List<String> unnumbered(List<String> sentences) {
    return sentences.stream()
        .map(s -> s.replaceFirst("# sent_id = (.*\\.txt-)?\\d+\n", ""))
        .toList();
  }
}
