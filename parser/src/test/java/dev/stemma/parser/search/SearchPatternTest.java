package dev.stemma.parser.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.tensor.InvalidInputException;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@link SemgrexOracleTest} covers what Semgrex has. These need no treebank. */
class SearchPatternTest {
  private static final Sentence SENTENCE =
      Trees.of(
          """
          Ann/PROPN/2/nsubj/_/2:nsubj|4:nsubj:xsubj/NER=B-PER wants/VERB/0/root/Tense=Pres/0:root
          to/PART/4/mark/_/4:mark eat/VERB/2/xcomp/_/2:xcomp old/ADJ/7/amod/_/7:amod
          dry/ADJ/7/amod/_/7:amod bread/NOUN/4/obj/_/4:obj""");

  @ParameterizedTest
  @CsvSource(
      delimiterString = "->",
      textBlock =
          """
          {$}=x                                   -> wants
          !{$}=x >> {word:dry}                    -> eat bread
          {pos:/NOUN|PROPN/}=x                    -> Ann bread
          {word:/.*t/}=x -> eat
          {word:/to.*o/}=x -> ''
          {ner:PER}=x                             -> Ann
          {misc:{NER:B-PER}}=x                    -> Ann
          {Tense:Pres}=x                          -> wants
          {word:"to"} . {}=x                      -> eat
          {} >amod {}=x                           -> old dry
          {upos:NOUN} ?>amod {}=x                 -> old
          {upos:NOUN} ?[>amod {}=x]               -> old dry
          {upos:VERB}=x ![>obj {} | >iobj {}]     -> wants
          {}=x >mark {} & >obj {}                 -> eat
          {$} 2,2>> {}=x                          -> to bread
          {word:old} <<obj {}=x                   -> eat
          {word:old} $+ {}=x                      -> dry
          {word:to} : {}=x <amod {}               -> old dry
          {} >nsubj:xsubj {}=x                    -> ''
          """)
  void finds(String pattern, String words) {
    assertThat(found(SearchPattern.compile(pattern), "x")).isEqualTo(words);
  }

  @Test
  void anAccentMatchesHoweverItIsStored() {
    Sentence both = Sentence.of(List.of("caf\u00E9", "cafe\u0301"));
    for (String form : both.forms()) {
      assertThat(SearchPattern.compile("{word:" + form + "}").find(both)).hasSize(2);
    }
  }

  @Test
  void theGraphHasFurtherArcs() {
    SearchPattern subjects = SearchPattern.compileEnhanced("{} >/nsubj.*/=r {word:Ann}");
    assertThat(found(subjects, "match")).isEqualTo("wants eat");
    assertThat(found(subjects, "r")).isEqualTo("nsubj nsubj:xsubj");
  }

  @Test
  void aMatchTellsOfItsNodesAndMarksThem() {
    List<Match> matches = SearchPattern.compile("{} >obj {}=it ?>obl {}=no").find(SENTENCE);
    Match match = matches.getFirst();
    assertThat(match).hasToString("Ann wants to [eat] old dry [it: bread]");
    assertThat(match.word("it").map(Word::id)).contains(7);
    assertThat(match.word("no")).isEmpty();
    assertThat(
            List.of("it.phrase", "match.subtree", "no.lemma", "it.upos").stream().map(match::get))
        .containsExactly("old dry bread", "to eat old dry bread", "", "NOUN");
    assertThatThrownBy(() -> match.get("that")).hasMessageContaining("match, it, no");
    assertThatThrownBy(() -> match.get("it.colour")).hasMessageContaining("no attribute 'colour'");

    List<Sentence> marked = List.of(Match.mark(SENTENCE, matches));
    assertThat(OutputFormat.CONLLU.format(marked)).contains("\tMatch=it\n", "\tMatch=Yes\n");
    assertThat(OutputFormat.TREE.format(marked)).containsPattern("bread .*◀ it");
    assertThat(OutputFormat.SVG.format(marked)).contains("class=\"match\"");
    assertThat(Match.mark(marked.getFirst(), List.of())).isEqualTo(SENTENCE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "->",
      textBlock =
          """
          {lemma:go} >obj^            -> expected a node
          {^colour:red}               -> no such attribute
          {lemma:a^|b}                -> write /this|that/
          {lemma:^/a}                 -> no closing slash
          {lemma:/^(a/}               -> missing closing )
          {lemma:/^(a)\\1/}           -> backreferences
          {lemma:/^((a{999}){999})/}  -> repeats too much
          {} !>obj {}=^x              -> cannot have a new name
          {} ^3,2>> {}                -> a range goes
          {} .^obj {}                 -> takes no label
          ({} >obj {}^                -> or ')'
          {} ^:: uniq                 -> not supported
          ^                           -> expected a node
          """)
  void aBadPatternGetsACaret(String marked, String cause) {
    String pattern = marked.replace("^", "");
    assertThatThrownBy(() -> SearchPattern.compile(pattern))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(cause)
        .hasMessageEndingWith("\n  " + pattern + "\n  " + " ".repeat(marked.indexOf('^')) + "^");
  }

  @Test
  void noPatternHangs() {
    Sentence letters = Sentence.of(Collections.nCopies(60, "a".repeat(80)));
    assertThat(SearchPattern.compile("{word:/(.*a){25}b/}").find(letters)).isEmpty();
    for (String pattern : List.of("{}" + " .. {}".repeat(12) + " > {}", "{}" + " : {}".repeat(9))) {
      assertThatThrownBy(() -> SearchPattern.compile(pattern).find(letters))
          .hasMessageContaining("too many ways");
    }
    assertThatThrownBy(() -> SearchPattern.compile("(".repeat(100_000)))
        .hasMessageContaining("over the limit");
    Sentence cycle = Trees.of("a/X/2/dep b/X/1/dep c/X/9/dep");
    assertThat(SearchPattern.compile("{} >> {} 9000<< {}").find(cycle)).hasSize(4);
  }

  @Test
  void anyTextIsAPatternOrIsRefused() {
    String[] parts = "{ } {} ( ) [ ] > << . $ ! ? = ~ : ; | / \\ 1 , a word \" -".split(" ", -1);
    Random random = new Random(1);
    int compiled = 0;
    for (int i = 0; i < 5_000; i++) {
      String text =
          random.ints(i % 7, 0, parts.length).mapToObj(n -> parts[n]).collect(Collectors.joining());
      try {
        SearchPattern.compile((i % 2 == 0 ? "{}" : "{word:") + text).find(SENTENCE);
        compiled++;
      } catch (InvalidInputException e) {
        assertThat(e).hasMessageEndingWith("^");
      }
    }
    assertThat(compiled).isBetween(100, 4_000);
  }

  private static String found(SearchPattern pattern, String key) {
    return pattern.find(SENTENCE).stream()
        .map(pattern.getter(key))
        .collect(Collectors.joining(" "));
  }
}
