package dev.stemma.parser.score;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.graph.EmptyNodes;
import dev.stemma.parser.internal.graph.Graph;
import dev.stemma.parser.internal.io.Column;
import dev.stemma.parser.internal.io.Item;
import dev.stemma.parser.internal.io.Provenance;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.tensor.InvalidInputException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Scores system sentences against gold ones. Tokens and sentences may be cut differently, as long
 * as the text is the same. A gold word with no head counts in no metric of the tree.
 */
public final class Scorer {
  /**
   * Departures from the official scoring.
   *
   * @param noPunctuation leaves words made only of Unicode punctuation out of the metrics of the
   *     tree and the graph
   * @param subtypes makes the tree's labels match only with their subtypes
   * @param collapse turns paths through empty nodes into edges first, as the IWPT shared tasks did
   */
  public record Options(boolean noPunctuation, boolean subtypes, boolean collapse) {
    /** None. */
    public static final Options OFFICIAL = new Options(false, false, false);
  }

  private final Document gold;
  private final Document system;
  private final Options options;
  private final Alignment alignment;

  private Scorer(Document gold, Document system, Options options) {
    this.gold = gold;
    this.system = system;
    this.options = options;
    this.alignment = new Alignment(gold.words(), system.words());
  }

  /** Throws {@link InvalidInputException} if the texts differ. */
  public static Scores score(List<Sentence> gold, List<Sentence> system, Options options) {
    return of(gold, system, options).scores();
  }

  /**
   * Scores two files of trees, and names the line of any fault. Without an encoding they are UTF-8.
   */
  public static Scores score(Path gold, Path system, @Nullable Charset charset, Options options) {
    return ofFiles(
            Treebanks.readTrees(gold, charset), Treebanks.readTrees(system, charset), options)
        .scores();
  }

  static Scorer of(List<Sentence> gold, List<Sentence> system, Options options) {
    return of(gold, numbered("gold"), system, numbered("system"), options);
  }

  static Scorer ofFiles(List<Item.Found> gold, List<Item.Found> system, Options options) {
    return of(sentences(gold), places(gold), sentences(system), places(system), options);
  }

  private static Scorer of(
      List<Sentence> golds,
      SameText.Places goldPlaces,
      List<Sentence> systems,
      SameText.Places systemPlaces,
      Options options) {
    Document gold = Document.of(options.collapse ? collapsed(golds) : golds);
    Document system = Document.of(options.collapse ? collapsed(systems) : systems);
    SameText.require(gold, goldPlaces, system, systemPlaces);
    return new Scorer(gold, system, options);
  }

  Document gold() {
    return gold;
  }

  Document system() {
    return system;
  }

  Options options() {
    return options;
  }

  /** The gold word that a system word is aligned with. */
  Optional<Node> partner(Node systemWord) {
    int index = alignment.toGold(systemWord.index());
    return index == Node.NOWHERE ? Optional.empty() : Optional.of(gold.words().get(index));
  }

  /** A system word's partner, or else the gold word at its first character. */
  Node goldWordAt(Node systemWord) {
    return partner(systemWord).orElseGet(() -> gold.wordAt(systemWord.token().start()));
  }

  Scores scores() {
    Set<Column> copied = Provenance.copied(system.source());
    return new Scores(
        Arrays.stream(Metric.values())
            .collect(Collectors.toMap(Function.identity(), metric -> matches(metric).counts())),
        Arrays.stream(Metric.values())
            .filter(metric -> !Collections.disjoint(metric.columns(), copied))
            .collect(Collectors.toSet()));
  }

  private static List<Sentence> collapsed(List<Sentence> sentences) {
    return sentences.stream()
        .map(s -> s.emptyNodes().isEmpty() ? s : EmptyNodes.collapse(Graph.of(s)).written())
        .toList();
  }

  private static List<Sentence> sentences(List<Item.Found> entries) {
    return entries.stream().map(Item.Found::sentence).toList();
  }

  private static SameText.Places places(List<Item.Found> entries) {
    return (sentence, id) -> entries.get(sentence).place().ofWord(id);
  }

  private static SameText.Places numbered(String side) {
    return (sentence, id) -> side + " sentence " + (sentence + 1) + ", word " + id;
  }

  Matches matches(Metric metric) {
    return switch (metric) {
      case TOKENS -> spans(Document::tokens);
      case SENTENCES -> spans(Document::sentences);
      case WORDS ->
          new Matches(
              goldSide(alignment.pairs()), gold.words(), system.words(), OptionalInt.empty());
      case UPOS -> tags((g, s) -> g.upos().equals(s.upos()));
      case XPOS -> tags((g, s) -> g.xpos().equals(s.xpos()));
      case UFEATS -> tags(Scorer::sameFeatures);
      case ALL_TAGS -> tags((g, s) -> sameMorphology(g, s) && g.xpos().equals(s.xpos()));
      case LEMMAS -> tags(Scorer::sameLemma);
      case UAS -> tree(_ -> true, this::sameHead);
      case LAS -> tree(_ -> true, this::sameArc);
      case CLAS -> tree(Universal::isContent, this::sameArc);
      case MLAS ->
          tree(
              Universal::isContent,
              (g, s) ->
                  sameArc(g, s) && sameMorphology(g.word(), s.word()) && sameFunctionWords(g, s));
      case BLEX ->
          tree(Universal::isContent, (g, s) -> sameArc(g, s) && sameLemma(g.word(), s.word()));
      case ELAS -> graph(String::equals);
      case EULAS -> graph((g, s) -> Universal.path(g).equals(Universal.path(s)));
    };
  }

  private Matches spans(Function<Document, List<Document.Span>> kind) {
    Set<Document.Span> found = new HashSet<>(kind.apply(system));
    return new Matches(
        firstWords(gold, those(kind.apply(gold), found::contains)),
        firstWords(gold, kind.apply(gold)),
        firstWords(system, kind.apply(system)),
        OptionalInt.empty());
  }

  private static List<Node> firstWords(Document document, List<Document.Span> spans) {
    return spans.stream().map(span -> document.wordAt(span.start())).toList();
  }

  private Matches tags(BiPredicate<Word, Word> same) {
    return words(_ -> true, _ -> true, (g, s) -> same.test(g.word(), s.word()));
  }

  private Matches tree(Predicate<String> labels, BiPredicate<Node, Node> same) {
    Predicate<Node> counted = node -> isScored(node) && labels.test(node.word().relation());
    return words(
        counted.and(node -> !isUnannotated(node.index())),
        counted.and(node -> !isUnannotated(alignment.toGold(node.index()))),
        same);
  }

  /** The gold word decides whether a pair counts. */
  private Matches words(
      Predicate<Node> goldCounts, Predicate<Node> systemCounts, BiPredicate<Node, Node> same) {
    List<Alignment.Pair> pairs = those(alignment.pairs(), pair -> goldCounts.test(pair.gold()));
    return new Matches(
        goldSide(those(pairs, pair -> same.test(pair.gold(), pair.system()))),
        those(gold.words(), goldCounts),
        those(system.words(), systemCounts),
        OptionalInt.of(pairs.size()));
  }

  private Matches graph(BiPredicate<String, String> sameLabel) {
    List<Node> correct = new ArrayList<>();
    for (Alignment.Pair pair : alignment.pairs()) {
      List<Node.Arc> predicted = scoredArcs(pair.system());
      for (Node.Arc g : scoredArcs(pair.gold())) {
        for (Node.Arc s : predicted) {
          if (alignment.same(g.head(), s.head()) && sameLabel.test(g.label(), s.label())) {
            correct.add(pair.gold());
          }
        }
      }
    }
    return new Matches(correct, dependents(gold), dependents(system), OptionalInt.empty());
  }

  /** Each word once for each of its enhanced arcs. */
  private List<Node> dependents(Document document) {
    return document.words().stream()
        .flatMap(node -> Collections.nCopies(scoredArcs(node).size(), node).stream())
        .toList();
  }

  private List<Node.Arc> scoredArcs(Node node) {
    return isScored(node) ? node.enhancedArcs() : List.of();
  }

  private boolean isScored(Node node) {
    return !options.noPunctuation() || !node.isPunctuation();
  }

  private boolean isUnannotated(int goldIndex) {
    return goldIndex >= 0 && gold.words().get(goldIndex).word().head() == Word.NO_HEAD;
  }

  private boolean sameArc(Node g, Node s) {
    return sameHead(g, s) && sameLabel(g.word(), s.word());
  }

  boolean sameHead(Node g, Node s) {
    return alignment.same(g.head(), s.head());
  }

  /** As much of a word's label as counts. */
  String label(Word word) {
    return options.subtypes() ? word.relation() : Universal.label(word.relation());
  }

  private boolean sameLabel(Word g, Word s) {
    return label(g).equals(label(s));
  }

  private boolean sameFunctionWords(Node goldHead, Node systemHead) {
    List<Word> golds = goldHead.functionWords();
    List<Word> systems = systemHead.functionWords();
    boolean same = golds.size() == systems.size();
    for (int i = 0; same && i < golds.size(); i++) {
      Word g = golds.get(i);
      Word s = systems.get(i);
      same =
          alignment.same(goldHead.indexOf(g.id()), systemHead.indexOf(s.id()))
              && sameLabel(g, s)
              && sameMorphology(g, s);
    }
    return same;
  }

  private static boolean sameMorphology(Word g, Word s) {
    return g.upos().equals(s.upos()) && sameFeatures(g, s);
  }

  private static boolean sameFeatures(Word g, Word s) {
    return g.features().equals(s.features())
        || Universal.features(g.features()).equals(Universal.features(s.features()));
  }

  private static boolean sameLemma(Word g, Word s) {
    return g.lemma().equals("_") || g.lemma().equals(s.lemma());
  }

  private static List<Node> goldSide(List<Alignment.Pair> pairs) {
    return pairs.stream().map(Alignment.Pair::gold).toList();
  }

  private static <T> List<T> those(List<T> items, Predicate<T> counted) {
    return items.stream().filter(counted).toList();
  }
}
