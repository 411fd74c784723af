package dev.stemma.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the commands do, from Java. */
class ParserApiTest {
  private static final SavedModel FULL =
      SavedModel.at(Path.of("src/test/resources/format-1/all-tasks/model"));
  private static final SavedModel TREES =
      SavedModel.at(Path.of("src/test/resources/format-1/model"));
  private static final Sentence BARE = TinyModels.sentence("a b c");

  private final Device device = Device.open(DeviceOptions.defaults().withName("cpu"));
  private final Parser parser = Parser.load(FULL, device);

  @AfterEach
  void close() {
    parser.close();
    device.close();
  }

  @Test
  void optionsChooseTheColumnsAndLeaveTheParserAsItWas() {
    Word tagged = with(ParseOptions.defaults().withTasks(Set.of(Task.TAGS)));
    assertThat(tagged.upos()).isNotEqualTo("_");
    assertThat(tagged.head()).isEqualTo(Word.NO_HEAD);
    assertThat(with(ParseOptions.defaults().withTasks(Set.of())))
        .isEqualTo(BARE.words().getFirst());
    assertThat(with(ParseOptions.defaults().withScores(true)).misc()).startsWith("HeadProb=");
    assertThat(parser.parse(BARE).toConllu()).doesNotContain("HeadProb");
  }

  @Test
  void aSecondModelAddsItsGraphAndTagsToTheFirstOnesTree() {
    try (Parser first = Parser.load(TREES, device);
        Parser both = Parser.load(TREES, FULL, device)) {
      List<Word> words = both.parse(BARE).words();
      assertThat(words)
          .map(Word::head)
          .isEqualTo(first.parse(BARE).words().stream().map(Word::head).toList());
      assertThat(words).allMatch(w -> w.dependencies().contains(":") && !w.upos().equals("_"));
    }
    assertThatThrownBy(() -> Parser.load(FULL, TREES, device)).hasMessageContaining("no graph");
  }

  @Test
  void rejectedSentencesKeepTheirPlacesAcrossBatches() {
    List<Entry> entries = new ArrayList<>();
    for (int i = 0; i < 900; i++) {
      entries.add(i % 7 == 0 ? new Rejected("bad " + i, "", false) : BARE.withComment("n", "" + i));
    }
    assertThat(parser.parseEntries(entries.stream()).map(ParserApiTest::firstLine))
        .containsExactlyElementsOf(entries.stream().map(ParserApiTest::firstLine).toList());
  }

  @Test
  void aStreamThatOutlivesItsParserFails() {
    Iterator<Sentence> endless = parser.parseAll(Stream.generate(() -> BARE)).iterator();
    assertThat(endless.next().forms()).isEqualTo(BARE.forms());
    parser.close();
    assertThatThrownBy(() -> endless.forEachRemaining(_ -> {}))
        .isInstanceOf(IllegalStateException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a b\r\n\r\n", "a\n\n"})
  void aParagraphIsAnsweredBeforeTheNextIsRead(String paragraph) {
    List<Entry> answers = new ArrayList<>();
    InputStream waiting =
        new InputStream() {
          @Override
          public int read() {
            assertThat(answers).isNotEmpty();
            return -1;
          }

          @Override
          public int read(byte[] buffer, int offset, int length) {
            return read();
          }
        };
    var sent = new ByteArrayInputStream(paragraph.getBytes(StandardCharsets.UTF_8));
    parser.parse(List.of(Input.of(new SequenceInputStream(sent, waiting), "pipe")), answers::add);
    assertThat(answers.getFirst().sentence().comment("sent_id")).contains("1");
  }

  @Test
  void aFileIsWrittenOnlyIfItIsFinished(@TempDir Path folder) {
    Path file = folder.resolve("out.conllu.gz");
    for (boolean finished : List.of(false, true)) {
      try (SentenceWriter out = SentenceWriter.open(file, OutputFormat.CONLLU)) {
        out.write(BARE);
        if (finished) {
          out.finish();
        }
      }
      assertThat(folder.toFile().list()).hasSize(finished ? 1 : 0);
    }
    try (Stream<Sentence> read = Input.of(file).sentences()) {
      assertThat(read).containsExactly(BARE);
    }
  }

  @Test
  void aQuantizedCopyHasTheSameTasksAndAnotherChecksum(@TempDir Path folder) {
    SavedModel.Contents small = TREES.quantize(folder).inspect();
    assertThat(small.tasks()).containsExactly(Task.TREE);
    assertThat(small.checksum()).isNotEqualTo(TREES.inspect().checksum());
    assertThat(FULL.inspect().tasks()).isEqualTo(parser.tasks());
  }

  private Word with(ParseOptions options) {
    return parser.with(options).parse(BARE).words().getFirst();
  }

  private static String firstLine(Entry entry) {
    return entry.toConllu().lines().findFirst().orElseThrow();
  }
}
