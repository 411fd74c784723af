package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Names;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.tags.LemmaRule;
import dev.stemma.parser.internal.tags.TagColumn;
import dev.stemma.parser.internal.tags.Tagsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The task of tagging: a classifier for each column, and one over lemma rules, on a shared MLP. */
final class TagHead {
  static final String NAME = "tags";
  static final String LEMMAS = "lemmas";
  private static final int WIDTH = 384;

  private final Tagsets tags;
  private final Spelling spelling;
  private final Linear mlp;
  private final Map<TagColumn, Linear> columns = new EnumMap<>(TagColumn.class);
  private final @Nullable Linear lemmas;
  private final float dropout;

  /** What the device gave for a batch. */
  record Scored(Map<TagColumn, ScoreTable> columns, @Nullable ScoreTable lemmas) {}

  TagHead(Names names, int hidden, Tagsets tags, float dropout) {
    this.tags = tags;
    this.dropout = dropout;
    this.spelling = new Spelling(names.under("spelling"));
    int inputs = hidden + Spelling.WIDTH;
    this.mlp =
        new Linear(names.under("mlp"), inputs, WIDTH, Initializer.normal(Math.sqrt(2.0 / inputs)));
    for (TagColumn column : TagColumn.values()) {
      if (!tags.of(column).isEmpty()) {
        columns.put(column, classifier(names.under(nameOf(column)), tags.of(column)));
      }
    }
    this.lemmas = tags.lemmas().isEmpty() ? null : classifier(names.under(LEMMAS), tags.lemmas());
  }

  static String nameOf(TagColumn column) {
    return column.name().toLowerCase(Locale.ROOT);
  }

  /** The cross-entropies of all columns, summed over the words that have them. */
  Tensor loss(Step step, Words words, List<Sentence> gold) {
    Tensor features = features(step, words, gold);
    Tensor loss =
        lemmas == null
            ? step.scope().filled(0, 1, 1)
            : lemmaLoss(step, lemmas.apply(step, features), words, gold);
    for (Map.Entry<TagColumn, Linear> entry : columns.entrySet()) {
      TagColumn column = entry.getKey();
      int[] targets =
          targets(words, gold, column::annotated, word -> tags.of(column).indexOf(column.of(word)));
      loss =
          Elementwise.add(
              step,
              loss,
              Losses.crossEntropy(step, entry.getValue().apply(step, features), targets));
    }
    return loss;
  }

  Scored score(Step step, Words words, List<Sentence> sentences) {
    Tensor features = features(step, words, sentences);
    Map<TagColumn, ScoreTable> scores = new EnumMap<>(TagColumn.class);
    columns.forEach(
        (column, layer) -> scores.put(column, new ScoreTable(layer.apply(step, features))));
    return new Scored(scores, lemmas == null ? null : new ScoreTable(lemmas.apply(step, features)));
  }

  /** Tags a sentence whose first row is {@code root}. */
  Sentence tag(Sentence sentence, int root, Scored scored) {
    return filled(
        sentence,
        word -> lemma(word, root + word.id(), Objects.requireNonNull(scored.lemmas)),
        (column, word) ->
            tags.of(column)
                .get(
                    Objects.requireNonNull(scored.columns.get(column))
                        .best(root + word.id(), _ -> true)));
  }

  Sentence copyTags(Sentence from, Sentence to) {
    List<Word> source = from.words();
    return filled(
        to,
        word -> source.get(word.id() - 1).lemma(),
        (column, word) -> column.of(source.get(word.id() - 1)));
  }

  /** Columns that the model does not know stay as they are. */
  private Sentence filled(
      Sentence sentence, Function<Word, String> lemma, BiFunction<TagColumn, Word, String> tag) {
    BiFunction<TagColumn, Word, String> value =
        (column, word) -> columns.containsKey(column) ? tag.apply(column, word) : column.of(word);
    List<Word> words = new ArrayList<>();
    for (Word word : sentence.words()) {
      words.add(
          new Word(
              word.id(),
              word.form(),
              lemmas == null ? word.lemma() : lemma.apply(word),
              value.apply(TagColumn.UPOS, word),
              value.apply(TagColumn.XPOS, word),
              value.apply(TagColumn.FEATURES, word),
              word.head(),
              word.relation(),
              word.dependencies(),
              word.misc()));
    }
    return sentence.withWords(words);
  }

  private String lemma(Word word, int row, ScoreTable scores) {
    Predicate<LemmaRule> fits = LemmaRule.fitting(word.form());
    int best = scores.best(row, rule -> fits.test(tags.lemmas().get(rule)));
    return tags.lemmas().get(best).apply(word.form());
  }

  /** The softmax is over the rules that fit the form, which are few. */
  private Tensor lemmaLoss(Step step, Tensor scores, Words words, List<Sentence> gold) {
    List<LemmaRule> rules = tags.lemmas();
    float[] mask = new float[Math.toIntExact(scores.size())];
    for (int s = 0; s < gold.size(); s++) {
      for (Word word : gold.get(s).words()) {
        Predicate<LemmaRule> fits = LemmaRule.fitting(word.form());
        int first = (words.sentences().start(s) + word.id()) * rules.size();
        for (int rule = 0; rule < rules.size(); rule++) {
          mask[first + rule] = fits.test(rules.get(rule)) ? 0 : Backend.MASKED;
        }
      }
    }
    int[] targets =
        targets(
            words,
            gold,
            TagColumn::withLemmas,
            word -> rules.indexOf(LemmaRule.of(word.form(), word.lemma())));
    return Losses.crossEntropy(
        step, Elementwise.add(step, scores, step.scope().of(mask, scores.shape())), targets);
  }

  private Tensor features(Step step, Words words, List<Sentence> sentences) {
    Tensor input =
        Shapes.concatenate(
            step, words.vectors(), spelling.apply(step, words.sentences(), sentences));
    return Elementwise.dropout(
        step.over(words.sentences()), mlp.apply(step, input, Activation.LEAKY_RELU), dropout);
  }

  /** A class that the model lacks is -1, which is {@link Losses#SKIP}. */
  private static int[] targets(
      Words words,
      List<Sentence> gold,
      Function<Sentence, List<Word>> annotated,
      ToIntFunction<Word> classOf) {
    int[] targets = new int[words.sentences().total()];
    Arrays.fill(targets, Losses.SKIP);
    for (int s = 0; s < gold.size(); s++) {
      for (Word word : annotated.apply(gold.get(s))) {
        targets[words.sentences().start(s) + word.id()] = classOf.applyAsInt(word);
      }
    }
    return targets;
  }

  private static Linear classifier(Names names, List<?> classes) {
    return new Linear(names, WIDTH, classes.size(), Initializer.zeros());
  }
}
