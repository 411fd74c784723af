package dev.stemma.parser.internal.ud;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.internal.tags.Tags;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A word is "UPOS HEAD LABEL". After a slash stands the network's second choice. */
class RepairTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TAG_FITS_RELATION           | VERB 0 root, SYM/PUNCT 1 punct                           | VERB 0 root, PUNCT 1 punct
          TAG_FITS_RELATION           | VERB/AUX 2 cop, ADJ 0 root                               | AUX 2 cop, ADJ 0 root
          HEAD_COMES_FIRST            | ADP 2 fixed/case, NOUN 0 root                            | ADP 2 case, NOUN 0 root
          ONE_SUBJECT                 | NOUN 3 nsubj/vocative, PRON 3 nsubj, VERB 0 root         | NOUN 3 vocative, PRON 3 nsubj, VERB 0 root
          ONE_OBJECT                  | VERB 0 root, PRON 1 obj/iobj, NOUN 1 obj                 | VERB 0 root, PRON 1 iobj, NOUN 1 obj
          OBLIQUE_IN_CLAUSE           | VERB 0 root, NOUN 1 obj, NOUN 2 obl/nmod                 | VERB 0 root, NOUN 1 obj, NOUN 2 nmod
          FUNCTION_WORDS_ARE_LEAVES   | PRON 2/3 nsubj, AUX 3 aux, VERB 0 root                   | PRON 3 nsubj, AUX 3 aux, VERB 0 root
          PUNCTUATION_CROSSES_NOTHING | ADJ 3 amod, PUNCT 4/1 punct, NOUN 4 nsubj, VERB 0 root   | ADJ 3 amod, PUNCT 1 punct, NOUN 4 nsubj, VERB 0 root
          GOESWITH_IS_BARE            | NOUN 0 root, NOUN 1 goeswith/flat                        | NOUN 0 root, NOUN 1 flat
          """)
  void aBrokenRuleIsMendedByTheSecondChoice(UdRule rule, String words, String mended) {
    assertThat(repaired(words, List.of(rule))).isEqualTo(mended);
    assertThat(repaired(words, List.of(UdRule.values()))).isEqualTo(mended);
    assertThat(repaired(words, List.of())).isEqualTo(words.replaceAll("/\\w+", ""));
  }

  @Test
  void aValidTreeKeepsItsFirstChoices() {
    assertThat(repaired("PRON/NOUN 2 nsubj/obj, VERB 0 root", List.of(UdRule.values())))
        .isEqualTo("PRON 2 nsubj, VERB 0 root");
  }

  @Test
  void aNonProjectiveArcMayCrossThatOfPunctuation() {
    String words = "NOUN 3 obj, PUNCT 4/3 punct, VERB 4 xcomp, VERB 0 root";
    String valid = "NOUN 2 nsubj, VERB 0 root, PUNCT 4/2 punct, NOUN 5 nmod, NOUN 1 nmod";

    assertThat(repaired(words, List.of(UdRule.values()))).contains("PUNCT 3");
    assertThat(repaired(valid, List.of(UdRule.values()))).isEqualTo(valid.replace("/2", ""));
  }

  private static String repaired(String words, List<UdRule> rules) {
    Network network =
        new Network(Stream.of(words.split(", ", -1)).map(w -> List.of(w.split(" ", -1))).toList());
    Draft tree = new Draft(network.words.size());
    for (int word = 1; word <= tree.words(); word++) {
      int head = Integer.parseInt(network.choices(word, 1).getFirst().value());
      tree.set(
          word,
          new Draft.Node(
              head,
              network.labels(word).getFirst().value(),
              network.tags(word).getFirst().value()));
    }
    new Repair(tree, rules, network, false).run();
    return String.join(
        ", ",
        IntStream.rangeClosed(1, tree.words())
            .mapToObj(tree::get)
            .map(node -> node.tags().upos() + " " + node.head() + " " + node.label())
            .toList());
  }

  private record Network(List<List<String>> words) implements Repair.Alternatives {
    @Override
    public double arcScore(int word, int head) {
      return choices(word, 1).stream()
          .filter(choice -> choice.value().equals("" + head))
          .mapToDouble(Choice::score)
          .findFirst()
          .orElse(-100);
    }

    @Override
    public List<Choice<String>> labels(int word) {
      return choices(word, 2);
    }

    @Override
    public List<Choice<Tags>> tags(int word) {
      return choices(word, 0).stream()
          .map(upos -> new Choice<>(new Tags(upos.value(), "_", "_"), upos.score()))
          .toList();
    }

    List<Choice<String>> choices(int word, int column) {
      String[] values = words.get(word - 1).get(column).split("/", -1);
      return IntStream.range(0, values.length).mapToObj(i -> new Choice<>(values[i], -i)).toList();
    }
  }
}
