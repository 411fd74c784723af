package dev.stemma.cli.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The bundled model on text that its treebank hardly shows. The answers are model-labelled. */
class EnglishTextTest {
  private static Parser parser;

  @BeforeAll
  static void load() {
    parser = Parser.english();
  }

  @AfterAll
  static void close() {
    parser.close();
  }

  /** A bar parts words that touch, and ¶ ends a sentence. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "Cats catch mice|.¶ Birds eat seeds|.",
        "The youths saw the fox lick its paw on YouTube|, near the H2O tank|.",
        "The boys|' bikes and James|'s car cost $|1,200.50 in 1990|–|95|.",
        "See https://example.org/a_(b)?x=1&y=2#top|.¶ It has the rest|.",
        "Mail j.doe+x@mail.example.org|, or ping @ann_lee about #release2|.",
        "Open src/main/App.java or README.md|, and set max_retries in repo_root|.",
        "Dr. J. R. Brown met Lt. Gray on Elm St. in Dayton|, i.e. at home|.",
        "He moved to the U.S.¶ The move was hard|.",
        "“|Who|’s there|?|” asked Mrs. O’Malley|.¶ “|It|’s only me|,|” he said|.",
        "'|Stop|!|' cried the Queen|.¶ '|You|'ll wake them|.|'¶ Alice said nothing|.",
        "It opened in 1932|.|[|4|]¶ It has eight lanes|.|[|5|]|[|6|]¶ Tolls apply|.",
        "Steps|:¶\n- fetch the code¶\n- build it¶\n- run the tests",
        "This was wrapped by\nAn editor|, as Project\nGutenberg does|.¶ It goes on and\nends|.",
        "This is **|very|** important|, and _|not|_ optional|.",
        "D’Arcy left L'Oréal at five o'clock|.",
        "I|'M SURE THEY|'D|'VE CALLED|.¶ WE CA|N’T WAIT|.",
        "I should|n’t|’ve come|.",
        "ann|: are you in|?¶\nbob|: not yet¶\nann|: do|nt forget the keys",
        "He said مرحبا and привет to me|.",
        "The co\u00ADoperation was un\u200Busual|—|as ever|…"
      })
  void itFindsWordsAndSentences(String marked) {
    String found =
        parser.parse(marked.replaceAll("[|¶]", "")).stream()
            .map(sentence -> String.join(" ", sentence.forms()))
            .collect(joining("¶ "));

    assertThat(found).isEqualTo(marked.replaceAll("[|\n]", " "));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "She sought help and wept . = she seek help and weep .",
        "The wolves crept past the calves . = the wolf creep past the calf .",
        "They plan to found a school and to saw a log . = they plan to found a school and to saw a log .",
        "The ofﬁces have ﬂat ﬂoors . = the office have flat floor .",
        "We took selfies in mexico . = we take selfie in Mexico .",
        "He gazed at the echoes and shrugged . = he gaze at the echo and shrug .",
        "We ’ve won , and they ’re lying . = we have win , and they be lie ."
      })
  void itsLemmasAreWords(String pair) {
    String[] sides = pair.split(" = ", -1);
    Sentence parsed =
        parser.parseAll(List.of(Sentence.of(List.of(sides[0].split(" ", -1))))).getFirst();

    assertThat(parsed.words().stream().map(Word::lemma).collect(joining(" "))).isEqualTo(sides[1]);
  }

  @ParameterizedTest
  @CsvSource({
    "The essay must be handed in by Thursday., obl",
    "Our losses were narrowed by twelve percent., obl",
    "The books were brought by bus., obl",
    "The books were brought by a neighbour., obl:agent"
  })
  void onlyTheDoerOfAPassiveIsItsAgent(String text, String label) {
    assertThat(parser.parse(text).getFirst().words())
        .filteredOn(word -> word.relation().startsWith("obl"))
        .map(Word::relation)
        .containsExactly(label);
  }

  @Test
  void aWordBrokenAtTheEndOfALineIsOneWordAndKeepsItsPlace() {
    String text = "The govern-\nment has a well-\nknown pol-\r\n  icy.";
    Sentence sentence = parser.parse(text).getFirst();
    assertThat(sentence.forms())
        .containsExactly("The", "government", "has", "a", "well", "-", "known", "policy", ".");
    assertThat(sentence.words().get(1).misc()).isEqualTo("TokenRange=4:16");
  }

  @Test
  void theGraphGivesTheTreesArcsTheTreesRelations() throws IOException {
    int arcs = 0;
    for (Sentence sentence :
        parser.parse(Files.readString(Path.of("../LICENSE")).substring(0, 5_000))) {
      for (Word word : sentence.words()) {
        for (String edge : word.dependencies().split("\\|", -1)) {
          if (edge.startsWith(word.head() + ":") && !word.relation().equals("orphan")) {
            assertThat(edge.split(":", -1)[1]).isEqualTo(word.relation().split(":", -1)[0]);
            arcs++;
          }
        }
      }
    }
    assertThat(arcs).isGreaterThan(600);
  }

  @Test
  void typographyChangesNoAnalysisAndStaysInTheForms() {
    String typeset = "“I can’t,” she said—and didn’t… ‘Tom’s well\u2011known plan’ fai\u00ADled.";
    String typed = "\"I can't,\" she said--and didn't... 'Tom's well-known plan' failed.";

    List<Sentence> parsed = parser.parse(typeset);

    assertThat(analysis(parsed)).isEqualTo(analysis(parser.parse(typed)));
    assertThat(parsed.stream().map(s -> s.comment("text").orElseThrow()).collect(joining(" ")))
        .isEqualTo(typeset);
  }

  private static List<String> analysis(List<Sentence> sentences) {
    return sentences.stream()
        .flatMap(sentence -> sentence.words().stream())
        .map(
            w ->
                String.join(
                    " ",
                    w.upos(),
                    w.xpos(),
                    w.features(),
                    "" + w.head(),
                    w.relation(),
                    w.dependencies()))
        .toList();
  }
}
