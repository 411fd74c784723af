package dev.stemma.parser.search;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import java.util.List;
import java.util.Optional;

/**
 * Who does what to what, or what is what. A passive is turned round, so that its agent is the
 * subject.
 *
 * @param subject nothing if the sentence leaves it unsaid, as in <i>It was stolen</i>
 * @param verb the copula for {@link Kind#COPULA}, and nothing where a language has none
 * @param object for a copula, what the subject is
 * @param kind how the sentence puts it
 * @param negated whether the clause is denied, by its verb, an argument or its governor
 * @param governor the verb that this one completes, as <i>wants</i> in <i>wants to buy bread</i>.
 *     The sentence may then not assert the triple
 */
public record Triple(
    Optional<Phrase> subject,
    Optional<Word> verb,
    Phrase object,
    Kind kind,
    boolean negated,
    Optional<Word> governor) {
  /** The form of a clause. */
  public enum Kind {
    /** <i>Mice ate the bread.</i> */
    ACTIVE,
    /** <i>The bread was eaten by mice.</i> */
    PASSIVE,
    /** <i>The bread is stale.</i> */
    COPULA
  }

  /**
   * Returns a sentence's triples, one for each conjunct. They come from the enhanced graph, and
   * what that lacks is inferred from the tree: the arguments of relative clauses, of controlled
   * verbs and of conjoined ones.
   */
  public static List<Triple> of(Sentence sentence) {
    return new Clauses(sentence).triples();
  }

  /** Returns the triple in a line, as in {@code She | not (want) buy | bread}. */
  @Override
  public String toString() {
    return "%s | %s%s%s | %s"
        .formatted(
            subject.map(Phrase::text).orElse("?"),
            negated ? "not " : "",
            governor.map(word -> "(" + lemma(word) + ") ").orElse(""),
            verb.map(Triple::lemma).orElse("="),
            object.text());
  }

  private static String lemma(Word word) {
    return word.lemma().equals("_") ? word.form() : word.lemma();
  }
}
