package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.Word;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EnglishModelTest extends CommandFixture {
  @Test
  void itSplitsTagsAndParsesRawText() {
    try (Parser parser = Parser.english()) {
      assertThat(parser.tasks()).containsExactlyInAnyOrder(Task.values());
      List<Sentence> sentences = parser.parse("She wants to leave. The mice didn't run.");

      assertThat(sentences).hasSize(2);
      assertThat(sentences.getFirst().words().getFirst().dependencies())
          .isEqualTo("2:nsubj|4:nsubj:xsubj");
      List<Word> words = sentences.getLast().words();
      assertThat(words)
          .map(
              w ->
                  "%s %s %s %d %s".formatted(w.form(), w.lemma(), w.upos(), w.head(), w.relation()))
          .containsExactly(
              "The the DET 2 det",
              "mice mouse NOUN 5 nsubj",
              "did do AUX 5 aux",
              "n't not PART 5 advmod",
              "run run VERB 0 root",
              ". . PUNCT 5 punct");
    }
  }

  @Test
  void itsFastParserIsAnotherAndFindsThePlainTree() {
    String text = "She wants to leave and buy bread.";

    assertThat(run("parse", "--fast", "--text", text, "--output", "tree").succeeded().strip())
        .isEqualTo(drawn(text));
    assertThat(run("parse", "--fast", "--scores", "--text", text).succeeded())
        .isNotEqualTo(run("parse", "--scores", "--text", text).succeeded());
  }

  @Test
  void theManualShowsWhatItDraws() throws IOException {
    String first = drawn("She wants to leave and buy bread.");
    assertThat(Path.of("../README.md")).content().contains(first);
    assertThat(Path.of("../docs/output.md")).content().contains(first);
    assertThat(Path.of("../docs/tour.md")).content().contains(drawn("Cats don't overthink."));
  }

  @Test
  void itTakesAtMostThirtyFiveMegabytes() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("../english/src"))) {
      assertThat(files.map(Path::toFile).mapToLong(file -> file.isFile() ? file.length() : 0).sum())
          .isBetween(1_000_000L, 35_000_000L);
    }
  }

  private static String drawn(String text) {
    return run("parse", "--text", text, "--output", "tree").succeeded().strip();
  }
}
