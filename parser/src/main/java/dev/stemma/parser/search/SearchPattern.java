package dev.stemma.parser.search;

import dev.stemma.parser.Sentence;
import dev.stemma.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A pattern in Semgrex's language, compiled once. Threads may share one.
 *
 * {@snippet :
 * SearchPattern passive = SearchPattern.compile("{}=verb >nsubj:pass {} >obl:agent {}=agent");
 * for (Match match : passive.find(sentence)) {
 *   System.out.println(match.get("verb.lemma") + " by " + match.get("agent.phrase"));
 * }
 * }
 */
public final class SearchPattern {
  /** What {@link Match#get} calls the node that the pattern starts with. */
  public static final String FIRST = "match";

  private static final int MOST_MATCHES = 100_000;

  final Map<String, Integer> nodeNames;
  final Map<String, Integer> arcNames;
  private final String text;
  private final Query query;
  private final int slots;
  private final boolean enhanced;

  private SearchPattern(String text, boolean enhanced) {
    PatternParser parser = new PatternParser(text);
    this.query = parser.pattern();
    this.nodeNames = Collections.unmodifiableMap(parser.nodeNames);
    this.arcNames = Collections.unmodifiableMap(parser.arcNames);
    this.slots = parser.slots;
    this.text = text;
    this.enhanced = enhanced;
  }

  /**
   * A pattern over the basic tree.
   *
   * @throws InvalidInputException with a caret under the fault
   */
  public static SearchPattern compile(String pattern) {
    return new SearchPattern(pattern, false);
  }

  /** As {@link #compile}, over the enhanced graph, or the tree of a sentence that has no graph. */
  public static SearchPattern compileEnhanced(String pattern) {
    return new SearchPattern(pattern, true);
  }

  /** Returns the names of the nodes, in the pattern's order. */
  public List<String> nodeNames() {
    return List.copyOf(nodeNames.keySet());
  }

  /** Returns the names of the relations, in the pattern's order. */
  public List<String> relationNames() {
    return List.copyOf(arcNames.keySet());
  }

  /**
   * Returns a match for each way in which the pattern holds, by the order of their first nodes.
   *
   * @throws InvalidInputException if that takes over 30 million steps or gives over 100,000 matches
   */
  public List<Match> find(Sentence sentence) {
    Walk walk = new Walk(enhanced ? Nodes.graph(sentence) : Nodes.tree(sentence), slots);
    List<Match> matches = new ArrayList<>();
    try {
      for (int node = 1; node <= walk.nodes.last; node++) {
        int first = node;
        Query.Next collect =
            () -> {
              walk.spend(slots);
              matches.add(new Match(this, walk, first));
              return matches.size() > MOST_MATCHES;
            };
        if (query.match(walk, node, collect)) {
          throw walk.tooMuch();
        }
      }
    } catch (StackOverflowError _) { // RE2/J follows a long choice of empty strings by recursion.
      throw new InvalidInputException("A regular expression is too large. Shorten it.");
    }
    return matches;
  }

  /**
   * Returns the function that does {@link Match#get} for this key.
   *
   * @throws InvalidInputException if the key has a name that the pattern lacks, or no attribute
   */
  public Function<Match, String> getter(String key) {
    return Match.getter(this, key);
  }

  /** Returns the pattern as it was written. */
  @Override
  public String toString() {
    return text;
  }
}
