package dev.stemma.parser.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Conllu;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TripleTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = "->",
      textBlock =
          """
          mice/NOUN/2/nsubj ate/VERB/0/root the/DET/4/det bread/NOUN/2/obj -> mice | ate | the bread
          it/PRON/3/nsubj:pass was/AUX/3/aux:pass eaten/VERB/0/root by/ADP/5/case mice/NOUN/3/obl:agent -> mice | eaten | it
          it/PRON/3/nsubj:pass was/AUX/3/aux:pass cut/VERB/0/root and/CCONJ/5/cc eaten/VERB/3/conj -> ? | cut | it; ? | eaten | it
          it/PRON/5/nsubj is/AUX/5/cop not/PART/5/advmod in/ADP/5/case Rome/PROPN/0/root -> it | not is | in Rome
          он/PRON/2/nsubj врач/NOUN/0/root -> он | = | врач
          Bo/PROPN/3/nsubj is/AUX/3/cop old/ADJ/0/root and/CCONJ/5/cc wise/ADJ/3/conj -> Bo | is | old; Bo | is | wise
          Ann/PROPN/4/nsubj and/CCONJ/3/cc Bo/PROPN/1/conj cut/VERB/0/root it/PRON/4/obj -> Ann | cut | it; Bo | cut | it
          Bo/PROPN/2/nsubj cut/VERB/0/root and/CCONJ/4/cc ate/VERB/2/conj it/PRON/2/obj -> Bo | cut | it; Bo | ate | it
          Bo/PROPN/2/nsubj cut/VERB/0/root it/PRON/2/obj and/CCONJ/5/cc left/VERB/2/conj -> Bo | cut | it
          Bo/PROPN/3/nsubj never/ADV/3/advmod tried/VERB/0/root to/PART/5/mark eat/VERB/3/xcomp it/PRON/5/obj -> Bo | not (tried) eat | it
          Bo/PROPN/2/nsubj told/VERB/0/root Ann/PROPN/2/iobj eat/VERB/2/xcomp it/PRON/4/obj -> Ann | (told) eat | it
          Brot/NOUN/0/root das/PRON/4/obj/PronType=Dem,Rel Bo/PROPN/4/nsubj aß/VERB/1/acl -> Bo | aß | Brot
          bread/NOUN/0/root Bo/PROPN/3/nsubj ate/VERB/1/acl:relcl -> Bo | ate | bread
          day/NOUN/0/root when/ADV/4/advmod Bo/PROPN/4/nsubj ate/VERB/1/acl:relcl -> ''
          law/NOUN/0/root passed/VERB/1/acl by/ADP/4/case them/PRON/2/obl:agent -> them | passed | law
          nejedl/VERB/0/root/Polarity=Neg chléb/NOUN/1/obj -> ? | not nejedl | chléb
          kein/DET/2/det/PronType=Neg Hund/NOUN/3/nsubj fraß/VERB/0/root es/PRON/3/obj -> kein Hund | not fraß | es
          Bo/PROPN/2/nsubj/_/2:nsubj|4:nsubj:xsubj promised/VERB/0/root/_/0:root Ann/PROPN/2/iobj/_/2:iobj eat/VERB/2/xcomp/_/2:xcomp it/PRON/4/obj/_/4:obj -> Bo | (promised) eat | it
          a/VERB/2/conj b/VERB/1/xcomp c/NOUN/9/obj -> ''
          """)
  void findsWhoDoesWhat(String words, String triples) {
    assertThat(triples(Trees.of(words))).isEqualTo(triples);
  }

  @Test
  void anElidedVerbIsTheOneBeforeIt() {
    String gapping =
        """
        1 Ann Ann PROPN _ _ 2 nsubj 2:nsubj _
        2 had have VERB _ _ 0 root 0:root _
        3 tea tea NOUN _ _ 2 obj 2:obj _
        4 Bo Bo PROPN _ _ 2 conj 4.1:nsubj _
        4.1 _ _ _ _ _ _ _ 2:conj _
        5 milk milk NOUN _ _ 4 orphan 4.1:obj _
        """;
    assertThat(triples(Conllu.read(gapping).getFirst()))
        .isEqualTo("Ann | have | tea; Bo | have | milk");
  }

  @Test
  void theLongestChainOfClausesFitsTheStack() {
    String chain =
        IntStream.rangeClosed(2, 1_999)
            .mapToObj(head -> "v/VERB/" + head + "/xcomp ")
            .collect(Collectors.joining("", "", "v/VERB/0/root it/PRON/1/obj"));
    assertThat(triples(Trees.of(chain))).isEqualTo("? | (v) v | it");
  }

  @Test
  void phrasesAndSubtrees() {
    Sentence sentence =
        Conllu.read(
                """
                1 Le le DET _ _ 2 det _ _
                2 maire maire NOUN _ _ 0 root _ _
                3-4 du _ _ _ _ _ _ _ _
                3 de de ADP _ _ 5 case _ _
                4 le le DET _ _ 5 det _ _
                5 sud sud NOUN _ _ 2 nmod _ SpaceAfter=No
                6 - - PUNCT _ _ 7 punct _ SpaceAfter=No
                7 est est NOUN _ _ 5 compound _ SpaceAfter=No
                8 . . PUNCT _ _ 2 punct _ _
                """)
            .getFirst();
    Word mayor = sentence.words().get(1);
    assertThat(Phrase.nounPhrases(sentence))
        .map(Phrase::text)
        .containsExactly("Le maire", "le sud-est");
    assertThat(Phrase.of(sentence, mayor).text()).isEqualTo("Le maire du sud-est");
    assertThat(sentence.children(mayor)).map(Word::id).containsExactly(1, 5, 8);
    List<Word> below = sentence.subtree(sentence.words().get(4));
    assertThat(sentence.text(below)).isEqualTo("du sud-est");
  }

  private static String triples(Sentence sentence) {
    return Triple.of(sentence).stream().map(Triple::toString).collect(Collectors.joining("; "));
  }
}
