package dev.stemma.train.internal.segment;

import dev.stemma.parser.internal.segment.Expansion;
import dev.stemma.parser.internal.tags.Edit;
import dev.stemma.train.internal.data.Counter;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the edits that turn a treebank's multiword tokens into their words, and how far they go.
 */
final class Expansions {
  private static final int MOST_EDITS = 2_000;

  /** A cut that is made in a smaller share of the forms that it fits is not for new forms. */
  private static final double PRODUCTIVE_SHARE = 0.2;

  private static final double CERTAIN_SHARE = 0.9;
  private static final int FEWEST_USES = 3;
  private static final int FEWEST_FORMS = 10;
  private static final double SLIPS = 0.02;
  private static final int FAR_RARER = 3;

  private final Map<List<String>, Edit> chosen = new HashMap<>();
  private final Counter<Edit> forms = new Counter<>();
  private final Counter<String> uses = new Counter<>();
  private final Counter<String> splits = new Counter<>();
  private final Map<String, List<String>> byStart;
  private final Map<String, List<String>> byEnd;
  private final Set<String> commonStems;
  private final Set<String> dictionary;

  /**
   * Any of a token's words could be the stem. The edit that serves the most tokens wins.
   *
   * @param dictionary more words of the language, in lower case
   * @param commonStems words that may lose the apostrophe of their clitic without becoming a plural
   */
  Expansions(List<GoldToken> tokens, Set<String> dictionary, Set<String> commonStems) {
    this.dictionary = dictionary;
    this.commonStems = commonStems;
    tokens.forEach(token -> uses.add(Expansion.key(token.form())));
    List<GoldToken> multiword = tokens.stream().filter(token -> token.words().size() > 1).toList();
    multiword.forEach(token -> splits.add(Expansion.key(token.form())));
    List<GoldToken> typed =
        multiword.stream()
            .map(this::withoutApostrophe)
            .filter(t -> !t.form().contains("'"))
            .toList();
    typed.stream()
        .map(token -> Expansion.key(token.form()))
        .filter(key -> splits.count(key) == 0)
        .toList()
        .forEach(
            key -> {
              uses.add(key);
              splits.add(key);
            });

    this.byStart = uses.things().stream().collect(Collectors.groupingBy(key -> letter(key, 0)));
    this.byEnd =
        uses.things().stream().collect(Collectors.groupingBy(key -> letter(key, key.length() - 1)));

    Map<List<String>, List<Edit>> candidates = new LinkedHashMap<>();
    Stream.concat(multiword.stream(), typed.stream())
        .map(Expansions::spelling)
        .forEach(spelling -> candidates.computeIfAbsent(spelling, Expansions::candidates));
    Counter<Edit> served = new Counter<>();
    candidates.values().stream().flatMap(List::stream).forEach(served::add);
    candidates.forEach(
        (spelling, edits) -> {
          // A clitic with an apostrophe is never the stem, though "I" is shorter than "'ll".
          Edit best =
              Collections.max(
                  edits,
                  Comparator.comparing(Expansions::cutsAtApostrophe)
                      .thenComparingLong(served::count));
          chosen.put(spelling, best);
          forms.add(best);
        });
  }

  List<Edit> edits() {
    return forms.commonest(MOST_EDITS);
  }

  Edit of(GoldToken token) {
    return token.words().size() == 1 ? Edit.NONE : chosen.getOrDefault(spelling(token), Edit.NONE);
  }

  /**
   * As typed in a hurry, unless that makes a word of it that is not far rarer: "ill", but not
   * "well".
   */
  GoldToken withoutApostrophe(GoldToken token) {
    if (token.words().size() != 2
        || !token.words().getLast().matches("\\p{L}?'\\p{L}+")
        || !commonStems.contains(Expansion.key(token.words().getFirst()))) {
      return token;
    }
    GoldToken bare = token.spelt(form -> form.replace("'", ""));
    String key = Expansion.key(bare.form());
    boolean isWord =
        uses.count(key) > 2 * splits.count(key)
            || (splits.count(key) == 0 && dictionary.contains(key));
    // Without examples of that word, the network could not learn to leave it whole.
    boolean isRare =
        isAlsoWhole(key) && FAR_RARER * uses.count(key) < splits.count(Expansion.key(token.form()));
    return isWord && !isRare ? token : bare;
  }

  /** Whether a cut at an apostrophe is made nearly wherever it fits. */
  boolean isCertain(Edit edit) {
    if (!cutsAtApostrophe(edit)) {
      return false;
    }
    List<String> fitted = fittedBy(edit);
    long all = fitted.stream().mapToLong(uses::count).sum();
    return all >= FEWEST_USES
        && fitted.stream().mapToLong(splits::count).sum() >= CERTAIN_SHARE * all;
  }

  /** A few forms show no pattern if there is an exception: "you|re" must not cut "youth". */
  boolean isUnproductive(Edit edit) {
    if (edit.equals(Edit.NONE) || !Expansion.onlyCuts(edit)) {
      return false;
    }
    List<String> fitted = fittedBy(edit);
    boolean always =
        fitted.stream().noneMatch(this::isAlsoWhole)
            && fitted.stream().mapToLong(splits::count).sum() >= FEWEST_USES;
    return !always && forms.count(edit) < Math.max(FEWEST_FORMS, PRODUCTIVE_SHARE * fitted.size());
  }

  /** Whether the text has enough tokens that an edit fits, to judge it by. */
  boolean canJudge(Edit edit) {
    return forms.count(edit) >= FEWEST_USES;
  }

  /** The tokens that are cut by more than a slip, as keys. */
  Stream<String> cutForms(Set<Edit> edits) {
    return chosen.entrySet().stream()
        .filter(entry -> edits.contains(entry.getValue()))
        .map(Map.Entry::getKey)
        .filter(cut -> commonStems.contains(cut.get(1)) || !looksInflected(cut.getFirst()))
        .map(List::getFirst)
        .filter(
            key ->
                splits.count(key) == uses.count(key)
                    || (splits.count(key) > FEWEST_USES
                        && splits.count(key) >= PRODUCTIVE_SHARE / 2 * uses.count(key)));
  }

  boolean isWord(String form) {
    String key = Expansion.key(form);
    return uses.count(key) > FEWEST_USES || (key.length() > 2 && dictionary.contains(key));
  }

  /** By more than a slip. */
  boolean isOftenWhole(String key) {
    return splits.count(key) < (1 - SLIPS) * uses.count(key);
  }

  private boolean isAlsoWhole(String key) {
    return uses.count(key) > splits.count(key);
  }

  /** A rare slip, such as "sailors" for "sailor's", must not cut every later plural. */
  private boolean looksInflected(String key) {
    String stem = key.substring(0, key.length() - 1);
    return dictionary.contains(stem) || uses.count(stem) > 0;
  }

  private List<String> fittedBy(Edit edit) {
    int ends = edit.oldStart().length() + edit.oldEnd().length();
    return (edit.oldEnd().isEmpty()
            ? byStart.getOrDefault(letter(edit.oldStart(), 0), List.of())
            : byEnd.getOrDefault(letter(edit.oldEnd(), edit.oldEnd().length() - 1), List.of()))
        .stream().filter(key -> key.length() > ends && edit.fits(key)).toList();
  }

  private static String letter(String text, int at) {
    return text.substring(at, Math.min(text.length(), at + 1));
  }

  private static boolean cutsAtApostrophe(Edit edit) {
    return Expansion.onlyCuts(edit)
        && edit.oldStart().isEmpty()
        && edit.oldEnd().matches("\\p{L}?'\\p{L}+");
  }

  /** The longest word's first, which so wins a tie. */
  private static List<Edit> candidates(List<String> spelling) {
    List<String> words = spelling.subList(1, spelling.size());
    String between = Expansion.BETWEEN_WORDS;
    return IntStream.range(0, words.size())
        .boxed()
        .sorted(Comparator.comparingInt(stem -> -words.get(stem).length()))
        .map(
            stem -> {
              Edit edit = Edit.between(spelling.getFirst(), words.get(stem));
              String before =
                  words.stream()
                      .limit(stem)
                      .map(word -> word + between)
                      .collect(Collectors.joining());
              String after =
                  words.stream()
                      .skip(stem + 1L)
                      .map(word -> between + word)
                      .collect(Collectors.joining());
              return new Edit(
                  edit.oldStart(), before + edit.newStart(), edit.oldEnd(), edit.newEnd() + after);
            })
        .toList();
  }

  /** The token and then its words, as keys if it is only cut. */
  private static List<String> spelling(GoldToken token) {
    boolean cut = String.join("", token.words()).equals(token.form());
    GoldToken spelt = cut ? token.spelt(Expansion::key) : token;
    return Stream.concat(Stream.of(spelt.form()), spelt.words().stream()).toList();
  }
}
