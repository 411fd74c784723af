package dev.stemma.train.internal.segment;

import dev.stemma.parser.internal.segment.Boundary;
import dev.stemma.parser.internal.segment.Constraints;
import dev.stemma.parser.internal.segment.Constraints.Verdict;
import dev.stemma.parser.internal.segment.Conventions;
import dev.stemma.parser.internal.segment.Shape;
import dev.stemma.parser.internal.segment.WordLists;
import dev.stemma.parser.internal.tags.Edit;
import dev.stemma.train.internal.data.Counter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a segmenter's conventions off a treebank, and keeps an earlier segmenter's that still hold.
 */
final class ConventionSurvey {
  /** A shape goes if it would make more mistakes than this share of its matches, and a few more. */
  private static final double MOST_MISTAKES = 0.15;

  private static final int FORGIVEN = 2;
  private static final int FEWEST_STARTS = 4;

  private ConventionSurvey() {}

  /**
   * @param abbreviations from a dictionary
   * @param edits all the segmenter's, with the earlier one's first
   */
  static Conventions of(
      List<SegmenterExample> paragraphs,
      Set<String> abbreviations,
      Expansions expansions,
      List<Edit> edits,
      @Nullable Conventions earlier) {
    Conventions old =
        earlier == null
            ? new Conventions(
                Shape.current(),
                WordLists.NONE,
                List.of(),
                new TreeSet<>(),
                new TreeSet<>(),
                new TreeSet<>())
            : earlier;
    List<GoldToken> tokens =
        paragraphs.stream()
            .flatMap(p -> p.endings().stream())
            .map(SegmenterExample.Ending::token)
            .toList();
    NavigableSet<String> allAbbreviations = abbreviations(tokens);
    allAbbreviations.addAll(abbreviations);
    allAbbreviations.addAll(old.words().abbreviations());
    NavigableSet<String> starters = starters(tokens);
    starters.addAll(old.words().starters());
    WordLists words = new WordLists(allAbbreviations, starters);

    IntPredicate isOld = e -> earlier != null && !expansions.canJudge(edits.get(e));
    List<Integer> certain =
        IntStream.range(1, edits.size())
            .filter(
                e ->
                    (isOld.test(e) && old.certain().contains(e))
                        || expansions.isCertain(edits.get(e)))
            .boxed()
            .sorted(Comparator.comparingInt(e -> -edits.get(e).oldEnd().length()))
            .toList();
    NavigableSet<Integer> unproductive =
        IntStream.range(1, edits.size())
            .filter(
                e ->
                    (isOld.test(e) && old.unproductive().contains(e))
                        || expansions.isUnproductive(edits.get(e)))
            .filter(e -> !certain.contains(e))
            .boxed()
            .collect(Collectors.toCollection(TreeSet::new));
    NavigableSet<String> cutForms = new TreeSet<>(old.cutForms());
    expansions
        .cutForms(unproductive.stream().map(edits::get).collect(Collectors.toSet()))
        .forEach(cutForms::add);
    NavigableSet<String> ambiguous = new TreeSet<>(old.ambiguousForms());
    cutForms.stream().filter(expansions::isOftenWhole).forEach(ambiguous::add);
    return new Conventions(
        shapes(old.shapes(), paragraphs, words), words, certain, unproductive, cutForms, ambiguous);
  }

  /** Each is judged on what it adds to those before it. */
  private static List<Shape> shapes(
      List<Shape> candidates, List<SegmenterExample> paragraphs, WordLists words) {
    List<Shape> kept = new ArrayList<>();
    List<Agreement> before = agreements(kept, paragraphs, words);
    for (Shape shape : candidates) {
      kept.add(shape);
      List<Agreement> after = agreements(kept, paragraphs, words);
      int matches = 0;
      int mistakes = 0;
      for (int i = 0; i < after.size(); i++) {
        matches += after.get(i).settled > before.get(i).settled ? 1 : 0;
        mistakes += after.get(i).wrong > before.get(i).wrong ? 1 : 0;
      }
      if (mistakes > FORGIVEN + MOST_MISTAKES * matches) {
        kept.removeLast();
      } else {
        before = after;
      }
    }
    return kept;
  }

  /** How many places of one sentence some shapes settle, and how many of them wrongly. */
  private record Agreement(int settled, int wrong) {}

  private static List<Agreement> agreements(
      List<Shape> shapes, List<SegmenterExample> paragraphs, WordLists words) {
    List<Agreement> all = new ArrayList<>();
    for (SegmenterExample paragraph : paragraphs) {
      Constraints constraints = new Constraints(paragraph.passage(), shapes, words);
      List<Boundary> gold = paragraph.boundaries();
      for (int unit = 0, settled = 0, wrong = 0; unit < gold.size(); unit++) {
        Verdict token = constraints.endsToken(unit);
        Verdict sentence = constraints.endsSentence(unit);
        settled += (token == Verdict.OPEN ? 0 : 1) + (sentence == Verdict.OPEN ? 0 : 1);
        if (constraints.isTiedToNext(unit)) {
          settled++;
          wrong +=
              (gold.get(unit) == Boundary.NOTHING) == (gold.get(unit + 1) == Boundary.NOTHING)
                  ? 0
                  : 1;
        }
        boolean endsSentence = gold.get(unit) == Boundary.SENTENCE;
        if (token == (gold.get(unit) == Boundary.NOTHING ? Verdict.YES : Verdict.NO)
            || (unit + 1 < gold.size() && sentence == (endsSentence ? Verdict.NO : Verdict.YES))) {
          wrong++;
        }
        if (endsSentence) {
          all.add(new Agreement(settled, wrong));
          settled = 0;
          wrong = 0;
        }
      }
    }
    return all;
  }

  /** Words that have a period of their own more often than that of a sentence. */
  private static NavigableSet<String> abbreviations(List<GoldToken> tokens) {
    Counter<String> own = new Counter<>();
    Counter<String> bare = new Counter<>();
    for (GoldToken token : tokens) {
      if (token.form().matches("\\p{L}[\\p{L}.]+\\.") && !token.endsSentence()) {
        own.add(token.form());
      } else if (token.isWord() && token.spaceAfter()) {
        bare.add(token.form() + ".");
      }
    }
    return own.things().stream()
        .filter(form -> 3 * own.count(form) > bare.count(form))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static NavigableSet<String> starters(List<GoldToken> tokens) {
    Counter<String> first = new Counter<>();
    Counter<String> later = new Counter<>();
    boolean atStart = true;
    for (GoldToken token : tokens) {
      String word = token.words().getFirst();
      if (Character.isUpperCase(word.charAt(0))) {
        (atStart ? first : later).add(word.toLowerCase(Locale.ROOT));
      }
      atStart =
          token.endsSentence()
              || (!Character.isLetterOrDigit(word.charAt(0)) && (atStart || word.equals("\"")));
    }
    Set<String> inLowerCase = tokens.stream().map(GoldToken::form).collect(Collectors.toSet());
    return first.things().stream()
        .filter(word -> first.count(word) >= FEWEST_STARTS && inLowerCase.contains(word))
        .filter(word -> first.count(word) > later.count(word) || word.length() == 1)
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
