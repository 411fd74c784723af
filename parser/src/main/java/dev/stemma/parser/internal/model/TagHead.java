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
import dev.stemma.parser.internal.tags.Lemmatizer;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.parser.internal.tags.TagColumn;
import dev.stemma.parser.internal.tags.Tags;
import dev.stemma.parser.internal.tags.Tagsets;
import dev.stemma.parser.internal.ud.Choice;
import dev.stemma.parser.internal.ud.Draft;
import dev.stemma.parser.internal.ud.UdRule;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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
  private final TagDecoder decoder;
  private final Lemmatizer lemmatizer;
  private final boolean bareGoeswith;

  TagHead(Names names, int hidden, ModelSettings settings, Tagsets tags, Lexicon lexicon) {
    this.decoder = new TagDecoder(tags);
    this.lemmatizer = new Lemmatizer(tags.lemmas(), lexicon);
    this.bareGoeswith = settings.rules().contains(UdRule.GOESWITH_IS_BARE);
    this.tags = tags;
    this.dropout = settings.dropout();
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

  /** What the device gave for a batch. */
  final class Scored {
    private final Map<TagColumn, ScoreTable> columns;
    private final @Nullable ScoreTable rules;

    private Scored(Map<TagColumn, ScoreTable> columns, @Nullable ScoreTable rules) {
      this.columns = columns;
      this.rules = rules;
    }

    Tags best(int row) {
      return decoder.best(row, columns);
    }

    List<Choice<Tags>> alternatives(int row) {
      return decoder.alternatives(row, columns);
    }

    /** Gives the sentence at row {@code root} the tags of a draft, and lemmas that suit them. */
    Sentence tag(Sentence sentence, Sentence seen, int root, Draft draft) {
      List<Word> words = new ArrayList<>();
      for (Word word : sentence.words()) {
        Draft.Node node = draft.get(word.id());
        String lemma = Tags.ABSENT;
        if (rules != null && !(bareGoeswith && node.label().equals(UdRule.GOESWITH))) {
          ScoreTable scores = rules;
          String folded = seen.words().get(word.id() - 1).form();
          lemma =
              lemmatizer.lemma(
                  word.form(), folded, node.tags(), rule -> scores.score(root + word.id(), rule));
        }
        words.add(filled(word, lemma, node.tags()));
      }
      return sentence.withWords(words);
    }
  }

  Sentence copyTags(Sentence from, Sentence to) {
    return to.withWords(
        from.words().stream()
            .map(word -> filled(to.words().get(word.id() - 1), word.lemma(), Tags.of(word)))
            .toList());
  }

  /** Columns that the model does not know stay as they are. */
  private Word filled(Word word, String lemma, Tags found) {
    return new Word(
        word.id(),
        word.form(),
        lemmas == null ? word.lemma() : lemma,
        tags.upos().isEmpty() ? word.upos() : found.upos(),
        tags.xpos().isEmpty() ? word.xpos() : found.xpos(),
        tags.features().isEmpty() ? word.features() : found.features(),
        word.head(),
        word.relation(),
        word.dependencies(),
        word.misc());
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
