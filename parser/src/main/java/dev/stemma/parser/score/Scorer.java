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
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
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
    return score(gold, numbered("gold"), system, numbered("system"), options);
  }

  /**
   * Scores two files of trees, and names the line of any fault. Without an encoding they are UTF-8.
   */
  public static Scores score(Path gold, Path system, @Nullable Charset charset, Options options) {
    List<Item.Found> golds = Treebanks.readTrees(gold, charset);
    List<Item.Found> systems = Treebanks.readTrees(system, charset);
    return score(sentences(golds), places(golds), sentences(systems), places(systems), options);
  }

  private static Scores score(
      List<Sentence> golds,
      SameText.Places goldPlaces,
      List<Sentence> systems,
      SameText.Places systemPlaces,
      Options options) {
    Document gold = Document.of(options.collapse ? collapsed(golds) : golds);
    Document system = Document.of(options.collapse ? collapsed(systems) : systems);
    SameText.require(gold, goldPlaces, system, systemPlaces);
    Set<Column> copied = Provenance.copied(systems);
    Scorer scorer = new Scorer(gold, system, options);
    return new Scores(
        Arrays.stream(Metric.values())
            .collect(Collectors.toMap(Function.identity(), scorer::count)),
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

  private Counts count(Metric metric) {
    return switch (metric) {
      case TOKENS -> spans(gold.tokens(), system.tokens());
      case SENTENCES -> spans(gold.sentences(), system.sentences());
      case WORDS ->
          new Counts(alignment.pairs().size(), gold.words().size(), system.words().size());
      case UPOS -> tags((g, s) -> g.upos().equals(s.upos()));
      case XPOS -> tags((g, s) -> g.xpos().equals(s.xpos()));
      case UFEATS -> tags(Scorer::sameFeatures);
      case ALL_TAGS -> tags((g, s) -> sameMorphology(g, s) && g.xpos().equals(s.xpos()));
      case LEMMAS -> tags(Scorer::sameLemma);
      case UAS -> tree(_ -> true, (g, s) -> alignment.same(g.head(), s.head()));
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

  private static Counts spans(List<Document.Span> golds, List<Document.Span> systems) {
    Set<Document.Span> right = new HashSet<>(golds);
    return new Counts(count(systems, right::contains), golds.size(), systems.size());
  }

  private Counts tags(BiPredicate<Word, Word> same) {
    return words(_ -> true, _ -> true, (g, s) -> same.test(g.word(), s.word()));
  }

  private Counts tree(Predicate<String> labels, BiPredicate<Node, Node> same) {
    Predicate<Node> counted = node -> isScored(node) && labels.test(node.word().relation());
    return words(
        counted.and(node -> !isUnannotated(node.index())),
        counted.and(node -> !isUnannotated(alignment.toGold(node.index()))),
        same);
  }

  /** The gold word decides whether a pair counts. */
  private Counts words(
      Predicate<Node> goldCounts, Predicate<Node> systemCounts, BiPredicate<Node, Node> same) {
    List<Alignment.Pair> pairs =
        alignment.pairs().stream().filter(pair -> goldCounts.test(pair.gold())).toList();
    return new Counts(
        count(pairs, pair -> same.test(pair.gold(), pair.system())),
        count(gold.words(), goldCounts),
        count(system.words(), systemCounts),
        OptionalInt.of(pairs.size()));
  }

  private Counts graph(BiPredicate<String, String> sameLabel) {
    int correct = 0;
    for (Alignment.Pair pair : alignment.pairs()) {
      List<Node.Arc> predicted = scoredArcs(pair.system());
      for (Node.Arc g : scoredArcs(pair.gold())) {
        correct +=
            count(
                predicted,
                s -> alignment.same(g.head(), s.head()) && sameLabel.test(g.label(), s.label()));
      }
    }
    return new Counts(correct, arcCount(gold), arcCount(system));
  }

  private int arcCount(Document document) {
    return document.words().stream().mapToInt(node -> scoredArcs(node).size()).sum();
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
    return alignment.same(g.head(), s.head()) && sameLabel(g.word(), s.word());
  }

  private boolean sameLabel(Word g, Word s) {
    return options.subtypes()
        ? g.relation().equals(s.relation())
        : Universal.label(g.relation()).equals(Universal.label(s.relation()));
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

  private static <T> int count(List<T> items, Predicate<T> counted) {
    return (int) items.stream().filter(counted).count();
  }
}
