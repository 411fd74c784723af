package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Input;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.language.LanguageIdentifier;
import dev.stemma.parser.internal.store.BundledModel;
import dev.stemma.parser.internal.store.SegmenterFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each test sentence of ten words or more is a paragraph with no neighbours. */
@Tag("external")
class LanguagesTest {
  private static final Path DATA =
      Path.of(Objects.requireNonNullElse(System.getenv("STEMMA_DATA"), "../../shared/data"));
  private final LanguageIdentifier identifier =
      BundledModel.MULTILINGUAL.read(SegmenterFiles::languages);

  @Test
  void theOtherLanguagesAreNamedRightly() throws IOException {
    var all = new DoubleSummaryStatistics();
    Set<String> seen = new HashSet<>();
    for (String line : Files.readAllLines(Path.of("../multilingual/treebanks.tsv"))) {
      if (!line.startsWith("#") && seen.add(line.substring(0, 2))) {
        all.combine(
            rights(
                DATA.resolve("ud/" + line.split("\t", -1)[0] + "/test.conllu.gz"),
                line.substring(0, 2)));
      }
    }
    System.out.printf("all: %.2f%% of %d%n", 100 * all.getAverage(), all.getCount());
    assertThat(all.getAverage()).isGreaterThan(0.99);
  }

  @Test
  void englishIsNamedRightly() {
    var english = rights(DATA.resolve("en_ewt_2.16/en_ewt-ud-test.conllu"), "en");
    english.combine(rights(DATA.resolve("en_pud/en_pud-ud-test.conllu"), "en"));
    assertThat(english.getAverage()).isGreaterThan(0.999);
  }

  private DoubleSummaryStatistics rights(Path treebank, String code) {
    try (Stream<Sentence> sentences = Input.of(treebank).sentences()) {
      DoubleSummaryStatistics rights =
          sentences
              .filter(s -> s.words().stream().filter(w -> !w.upos().equals("PUNCT")).count() >= 10)
              .map(s -> identifier.weigh(s.text()).language(null, null))
              .mapToDouble(language -> language.code().equals(code) ? 1 : 0)
              .summaryStatistics();
      System.out.printf("%s: %.2f%% of %d%n", code, 100 * rights.getAverage(), rights.getCount());
      return rights;
    }
  }
}
