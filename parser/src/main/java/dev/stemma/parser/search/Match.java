package dev.stemma.parser.search;

import dev.stemma.parser.EmptyNode;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Span;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.graph.Edge;
import dev.stemma.parser.internal.output.Glyphs;
import dev.stemma.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One way in which a {@link SearchPattern} holds in a sentence. */
public final class Match {
  private static final String KEY = "Match";

  private final SearchPattern pattern;
  private final Nodes nodes;
  private final int first;
  private final int[] bound;
  private final @Nullable Edge[] arcs;

  Match(SearchPattern pattern, Walk walk, int first) {
    this.pattern = pattern;
    this.nodes = walk.nodes;
    this.first = first;
    this.bound = walk.bound.clone();
    this.arcs = walk.arcs.clone();
  }

  /** Returns the sentence. */
  public Sentence sentence() {
    return nodes.sentence;
  }

  /**
   * Returns the word with this name, or nothing for an empty node or an optional one that is not
   * there.
   *
   * @throws InvalidInputException if the pattern has no such name
   */
  public Optional<Word> word(String name) {
    int node = node(slot(pattern, name));
    return node > 0 && nodes.isWord(node) ? Optional.of(nodes.word(node)) : Optional.empty();
  }

  /**
   * Returns a node's form for {@code NAME}, an attribute for {@code NAME.ATTRIBUTE}, and a named
   * relation's label. The attributes are those of patterns, and {@code id}, {@code phrase}, {@code
   * subtree}, {@code start} and {@code end}. What has no value is empty.
   *
   * @throws InvalidInputException if the pattern has no such name, or there is no such attribute
   */
  public String get(String key) {
    return getter(pattern, key).apply(this);
  }

  /**
   * Returns a sentence with {@code Match=NAME} in the MISC of the nodes of these matches in it, or
   * {@code Match=Yes} for a node with no name. Drawings show these marks.
   */
  public static Sentence mark(Sentence sentence, List<Match> matches) {
    Map<Integer, Set<String>> marks = new TreeMap<>();
    matches.forEach(match -> match.addNames(marks));
    Nodes all = Nodes.tree(sentence);
    List<Word> words = new ArrayList<>();
    sentence.words().forEach(word -> words.add(marked(word, marks.get(word.id()))));
    List<EmptyNode> empty = new ArrayList<>();
    for (EmptyNode n : sentence.emptyNodes()) {
      int node = words.size() + empty.size() + 1;
      String misc = marked(all.word(node), marks.get(node)).misc();
      empty.add(
          new EmptyNode(
              n.after(),
              n.index(),
              n.form(),
              n.lemma(),
              n.upos(),
              n.xpos(),
              n.features(),
              n.dependencies(),
              misc));
    }
    return new Sentence(sentence.comments(), words, sentence.multiwordTokens(), empty);
  }

  /** Returns the sentence for a terminal, as in {@code It was [verb: eaten] by [mice].} */
  @Override
  public String toString() {
    Map<Integer, Set<String>> marks = new TreeMap<>();
    addNames(marks);
    StringBuilder line = new StringBuilder();
    for (SurfaceToken token : SurfaceToken.of(sentence())) {
      if (token.words().stream().anyMatch(word -> marks.containsKey(word.id()))) {
        List<String> words =
            token.words().stream().map(w -> shown(w.form(), marks.get(w.id()))).toList();
        line.append(String.join(" ", words));
      } else {
        line.append(token.form());
      }
      line.append(token.hasSpaceAfter() ? " " : "");
    }
    marks.forEach(
        (node, names) -> {
          if (!nodes.isWord(node)) {
            line.append(shown(nodes.word(node).form() + " (" + nodes.id(node) + ") ", names));
          }
        });
    return Glyphs.visible(line.toString().strip());
  }

  static Function<Match, String> getter(SearchPattern pattern, String key) {
    Integer arc = pattern.arcNames.get(key);
    if (arc != null) {
      return match -> Optional.ofNullable(match.arcs[arc]).map(Edge::label).orElse("");
    }
    String[] parts = key.split("\\.", 2);
    int slot = slot(pattern, parts[0]);
    Attribute attribute = attribute(parts.length == 1 || parts[1].isEmpty() ? "word" : parts[1]);
    return match -> {
      int node = match.node(slot);
      return node == 0 ? "" : Objects.requireNonNullElse(attribute.of(match.nodes, node), "");
    };
  }

  private static Attribute attribute(String name) {
    return switch (name) {
      case "phrase" -> ofWord((sentence, word) -> Phrase.of(sentence, word).text());
      case "subtree" -> ofWord((sentence, word) -> sentence.text(sentence.subtree(word)));
      case "start" ->
          ofWord((s, word) -> s.span(word).map(Span::start).map(n -> "" + n).orElse(""));
      case "end" -> ofWord((s, word) -> s.span(word).map(Span::end).map(n -> "" + n).orElse(""));
      default ->
          Attribute.named(name)
              .orElseThrow(
                  () ->
                      new InvalidInputException(
                          "There is no attribute '%s'. Choose id, phrase, subtree, start, end, %s."
                              .formatted(name, Attribute.NAMES)));
    };
  }

  private static Attribute ofWord(BiFunction<Sentence, Word, String> value) {
    return (nodes, node) ->
        nodes.isWord(node) ? value.apply(nodes.sentence, nodes.word(node)) : null;
  }

  /** That of the first node is -1. */
  private static int slot(SearchPattern pattern, String name) {
    Integer slot = pattern.nodeNames.get(name);
    if (slot == null && !name.equals(SearchPattern.FIRST)) {
      Stream<String> names =
          Stream.concat(Stream.of(SearchPattern.FIRST), pattern.nodeNames().stream());
      throw new InvalidInputException(
          "The pattern names no node '%s'. Choose from %s, as in %s.lemma."
              .formatted(name, String.join(", ", names.toList()), SearchPattern.FIRST));
    }
    return slot == null ? -1 : slot;
  }

  private int node(int slot) {
    return slot < 0 ? first : bound[slot];
  }

  private void addNames(Map<Integer, Set<String>> marks) {
    for (int node : bound) {
      if (node > 0) {
        marks.computeIfAbsent(node, _ -> new LinkedHashSet<>());
      }
    }
    pattern.nodeNames.forEach(
        (name, slot) -> {
          if (bound[slot] > 0) {
            marks.computeIfAbsent(bound[slot], _ -> new LinkedHashSet<>()).add(name);
          }
        });
  }

  private static Word marked(Word word, @Nullable Set<String> names) {
    return names == null
        ? word.withoutMisc(KEY)
        : word.withMisc(KEY, names.isEmpty() ? "Yes" : String.join(",", names));
  }

  private static String shown(String form, @Nullable Set<String> names) {
    return names == null
        ? form
        : "[" + (names.isEmpty() ? "" : String.join(",", names) + ": ") + form.strip() + "]";
  }
}
