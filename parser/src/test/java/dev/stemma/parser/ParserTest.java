package dev.stemma.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.Annotators;
import dev.stemma.parser.internal.ParsingPipeline;
import dev.stemma.parser.internal.language.LanguageChoice;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.files.AtomicFolder;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParserTest {
  private static final DeviceOptions CPU = DeviceOptions.defaults().withName("cpu").withThreads(2);

  @TempDir Path folder;
  private List<Sentence> input;
  private List<Sentence> expected;

  @BeforeEach
  void saveModel() {
    RandomGenerator random = new SplittableRandom(3);
    input =
        IntStream.range(0, 120)
            .mapToObj(i -> TinyModels.randomSentence(random, 1 + i % 12))
            .toList();
    try (Device device = Device.open(CPU);
        ParserModel model = TinyModels.model(device, "bert", Decoder.BIAFFINE, 5)) {
      AtomicFolder.replace(folder, files -> ModelFolder.write(model, files));
      expected = ParsingPipeline.parseAll(model, new Decoding(TreeAlgorithm.MST, false), input);
    }
  }

  @Test
  void threadsShareASavedModelAndNoThreadOutlivesIt() throws Exception {
    try (Parser parser = Parser.load(folder, CPU);
        ExecutorService callers = Executors.newFixedThreadPool(4)) {
      Callable<List<Sentence>> parse = () -> parser.parseAll(input);
      for (Future<List<Sentence>> result : callers.invokeAll(Collections.nCopies(4, parse))) {
        assertThat(result.get()).isEqualTo(expected);
      }
    }
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().startsWith("stemma")) {
        assertThat(thread.join(Duration.ofSeconds(30))).as(thread.getName()).isTrue();
      }
    }
  }

  @Test
  void aClosedParserAndAnOverlongSentenceAreRefused() {
    Parser parser = Parser.load(folder, CPU);
    assertThatThrownBy(() -> parser.parse(Sentence.of(Collections.nCopies(2_001, "a"))))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("limit of 2000 words");
    parser.close();
    parser.close();
    assertThatThrownBy(() -> parser.parse(input.getFirst()))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void damageToAnyFileIsRefusedByItsName() throws IOException {
    for (Path file : Disk.list(folder)) {
      byte[] whole = Files.readAllBytes(file);
      byte[] flipped = whole.clone();
      flipped[whole.length - 10] ^= 1;
      for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, whole.length / 2), new byte[0])) {
        Files.write(file, damaged);
        assertRefused(folder, file.getFileName().toString());
      }
      Files.delete(file);
      assertRefused(folder, file.getFileName().toString());
      Files.write(file, whole);
    }
  }

  @Test
  void aStrayFileCannotTakeTheTokenizersPlace() throws IOException {
    Files.writeString(folder.resolve("tokenizer.json"), "{}");

    assertRefused(folder, "tokenizer.json");
  }

  @Test
  void aMisspeltFolderIsRefused() {
    assertRefused(folder.resolve("modle"), "modle: there is no such folder");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "arc_size" : 7   | "arc_size" : 0            | parser.json: arc_size or label_size
          "arc_size" : 7   | "arc_size" : 2000000000   | heads.safetensors: the weights do not fit
          "label_size" : 5 | "label_size" : 2147483647 | parser.json: arc_size or label_size
          0.3              | 1.5                       | parser.json: dropout
          "left"           | "le\\tft"                 | parser.json: a label
          [ "ROOT" ]       | [ "ROOT", "ROOT" ]        | parser.json: labels must differ
          """)
  void impossibleSettingsAreRefusedThoughTheirChecksumIsRight(
      String right, String wrong, String message) throws IOException {
    Path settings = folder.resolve("parser.json");
    Path manifest = folder.resolve("stemma.json");
    String before = Files.readString(settings);
    String after = before.replace(right, wrong);
    Files.writeString(settings, after);
    Files.writeString(
        manifest, Files.readString(manifest).replace(checksum(before), checksum(after)));
    assertRefused(folder, message);
  }

  @Test
  void aLongStreamIsParsedWithFewSentencesInMemory() {
    try (Device device = Device.open(CPU);
        ParserModel model = ModelFolder.load(device, folder)) {
      AtomicInteger held = new AtomicInteger();
      Sentence sentence = TinyModels.sentence("a b c d e f g h i j k l m n");
      int perBatch = model.piecesPerPass() / model.prepare(sentence).pieces();
      try (ParsingPipeline pipeline =
          new ParsingPipeline(
              new Annotators(new Annotator(null, model, null)),
              LanguageChoice.by(null),
              Decoding.DEFAULT,
              _ -> held.decrementAndGet())) {
        for (int i = 0; i < 12 * perBatch; i++) {
          held.incrementAndGet();
          pipeline.add(sentence);
          assertThat(held).hasValueLessThanOrEqualTo(6 * perBatch);
        }
        pipeline.drain();
      }
      assertThat(held).hasValue(0);
    }
  }

  private static void assertRefused(Path model, String message) {
    assertThatThrownBy(() -> Parser.load(model, CPU))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  private static String checksum(String text) {
    Sha256 sum = new Sha256();
    sum.add(text);
    return sum.finish();
  }
}
