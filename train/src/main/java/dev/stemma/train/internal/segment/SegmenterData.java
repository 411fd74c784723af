package dev.stemma.train.internal.segment;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.WhiteSpace;
import dev.stemma.parser.internal.language.Language;
import dev.stemma.parser.internal.language.LanguageIdentifier;
import dev.stemma.parser.internal.segment.Expansion;
import dev.stemma.parser.internal.segment.Features;
import dev.stemma.parser.internal.segment.Passage;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.segment.SegmenterSettings;
import dev.stemma.parser.internal.segment.Token;
import dev.stemma.parser.internal.tags.Edit;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.data.Counter;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.train.internal.data.Paragraphs;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A corpus as running text, and what a segmenter reads off it before any training. */
final class SegmenterData {
  private static final int SENTENCES_SURVEYED = 50;
  private static final int PARAGRAPHS_TRIED = 40;

  /** With a small treebank more than once. */
  final List<RunningText> texts = new ArrayList<>();

  final @Nullable LanguageIdentifier languages;
  final Expansions expansions;
  final Counter<Integer> features = new Counter<>();
  final Set<String> dictionary;
  final List<GoldToken> tokens;

  private final List<SegmenterExample> paragraphs = new ArrayList<>();

  /** Keeps an earlier segmenter's languages, unless the corpus is in others. */
  SegmenterData(GoldCorpus corpus, @Nullable Segmenter earlier) {
    List<List<Sentence>> treebanks =
        corpus.sampled().stream()
            .filter(t -> t.stream().anyMatch(s -> CorpusStats.teaches(s, Task.SEGMENT)))
            .toList();
    List<Sentence> sentences = treebanks.stream().distinct().flatMap(List::stream).toList();
    this.languages = languages(sentences, earlier == null ? null : earlier.languages());
    IdentityHashMap<List<Sentence>, List<RunningText>> made = new IdentityHashMap<>();
    List<RunningText> distinct = new ArrayList<>();
    for (List<Sentence> treebank : treebanks) {
      if (!made.containsKey(treebank)) {
        made.put(treebank, byLanguage(treebank));
        distinct.addAll(made.get(treebank));
      }
      texts.addAll(Objects.requireNonNull(made.get(treebank)));
    }
    for (RunningText text : distinct) {
      text.paragraphs().stream()
          .flatMap(
              sentencesOf -> sentencesOf.stream().gather(Gatherers.windowFixed(SENTENCES_SURVEYED)))
          .map(some -> SegmenterExample.of(RunningText.tokens(some), text.language()))
          .filter(example -> !example.endings().isEmpty())
          .forEach(paragraphs::add);
    }
    this.tokens = distinct.stream().flatMap(text -> text.tokens().stream()).toList();
    this.dictionary =
        corpus.dictionary().stream().map(Lexicon.Entry::form).collect(Collectors.toSet());
    this.expansions = new Expansions(tokens, dictionary, functionWords(sentences));
    paragraphs.forEach(paragraph -> Features.of(paragraph.passage()).all().forEach(features::add));
  }

  /** An earlier network's features, and then the commonest here. */
  List<Integer> features(List<Integer> earlier, int most) {
    return Stream.concat(earlier.stream(), features.commonest(most).stream()).distinct().toList();
  }

  /**
   * Returns the settings of a new segmenter.
   *
   * @param adapting whether the earlier one's kind of text is still to be read
   */
  SegmenterSettings settings(@Nullable Segmenter earlier, boolean adapting, int mostFeatures) {
    SegmenterSettings old =
        earlier == null
            ? new SegmenterSettings(List.of(), List.of(Edit.NONE), false, null)
            : earlier.settings();
    List<Edit> edits =
        Stream.concat(old.expansions().stream(), expansions.edits().stream()).distinct().toList();
    Set<String> abbreviations =
        dictionary.stream().filter(form -> form.endsWith(".")).collect(Collectors.toSet());
    return new SegmenterSettings(
        features(old.features(), mostFeatures),
        edits,
        (old.spacesInTokens() && adapting)
            || tokens.stream().anyMatch(t -> WhiteSpace.find(t.form(), 0) < t.form().length()),
        ConventionSurvey.of(paragraphs, abbreviations, expansions, edits, old.conventions()));
  }

  /** Of the gold tokens of a sample, those that a segmenter does not find with their words. */
  double shareOfMistakes(Segmenter segmenter) {
    double tried = 0;
    int mistakes = 0;
    for (SegmenterExample example :
        GoldCorpus.shuffle(paragraphs, 0).stream().limit(PARAGRAPHS_TRIED).toList()) {
      Passage passage = example.passage();
      Map<Integer, Token> found =
          segmenter.segment(List.of(passage)).getFirst().stream()
              .collect(Collectors.toMap(Token::end, token -> token, (first, _) -> first));
      for (SegmenterExample.Ending ending : example.endings()) {
        Token token = found.get(passage.end(ending.unit()));
        tried++;
        mistakes += token != null && token.words().equals(ending.token().words()) ? 0 : 1;
      }
    }
    return mistakes / tried;
  }

  /** There is an identifier once the sentences' comments name two languages. */
  private static @Nullable LanguageIdentifier languages(
      List<Sentence> sentences, @Nullable LanguageIdentifier earlier) {
    SortedMap<String, List<String>> named = new TreeMap<>();
    for (Sentence sentence : sentences) {
      Language.of(sentence)
          .filter(Language::learnt)
          .ifPresent(
              language ->
                  named
                      .computeIfAbsent(language.code(), _ -> new ArrayList<>())
                      .add(SurfaceToken.text(sentence)));
    }
    if (earlier != null && earlier.codes().containsAll(named.keySet())) {
      return earlier
              .weigh(
                  Paragraphs.text(
                      sentences.subList(0, Math.min(sentences.size(), SENTENCES_SURVEYED))))
              .language(null, null)
              .learnt()
          ? earlier
          : null;
    }
    return named.size() < 2 ? null : LanguageIdentifier.learn(named);
  }

  /** Sentences that name no language have the one that they look like, all together. */
  private List<RunningText> byLanguage(List<Sentence> treebank) {
    if (languages == null) {
      return List.of(RunningText.of(treebank, ""));
    }
    Map<Optional<Language>, List<Sentence>> groups =
        treebank.stream()
            .collect(Collectors.groupingBy(Language::of, LinkedHashMap::new, Collectors.toList()));
    List<RunningText> found = new ArrayList<>();
    groups.forEach(
        (named, group) -> {
          Language language =
              named
                  .filter(Language::learnt)
                  .orElseGet(() -> languages.weigh(Paragraphs.text(group)).language(null, null));
          found.add(RunningText.of(group, language.nearest()));
        });
    return found;
  }

  /** The pronouns and auxiliaries. */
  private static Set<String> functionWords(List<Sentence> sentences) {
    Counter<String> words = new Counter<>();
    sentences.stream()
        .flatMap(sentence -> sentence.words().stream())
        .filter(word -> Set.of("PRON", "AUX").contains(word.upos()))
        .forEach(word -> words.add(Expansion.key(word.form())));
    return words.things();
  }
}
