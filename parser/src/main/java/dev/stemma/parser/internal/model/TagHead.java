package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Linear;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.io.Column;
import dev.stemma.parser.internal.tags.LemmaRule;
import dev.stemma.parser.internal.tags.LemmaRules;
import dev.stemma.parser.internal.tags.Lemmatizer;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.parser.internal.tags.TagColumn;
import dev.stemma.parser.internal.tags.Tags;
import dev.stemma.parser.internal.tags.Tagsets;
import dev.stemma.parser.internal.ud.Choice;
import dev.stemma.parser.internal.ud.Draft;
import dev.stemma.parser.internal.ud.UdRule;
import dev.stemma.tensor.Offsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The task of tagging: a classifier for each column, and one over lemma rules, on a shared MLP. */
final class TagHead extends Head {
  static final String NAME = "tags";
  static final String LEMMAS = "lemmas";

  /** Four columns of tags would otherwise outweigh the tree. */
  private static final float WEIGHT = 0.5f;

  private static final int WIDTH = 384;
  private static final int TAGS_LISTED = 3;

  private final Tagsets tags;
  private final Spelling spelling;
  private final Linear mlp;
  private final Map<TagColumn, Linear> columns = new EnumMap<>(TagColumn.class);
  private final @Nullable Linear lemmas;
  private final float dropout;
  private final TagDecoder decoder;
  private final Lemmatizer lemmatizer;
  private final boolean bareGoeswith;

  TagHead(int hidden, ModelSettings settings, Tagsets tags, Lexicon lexicon) {
    this.decoder = new TagDecoder(tags);
    this.lemmatizer = new Lemmatizer(new LemmaRules(tags.lemmas()), lexicon);
    this.bareGoeswith = settings.rules().contains(UdRule.GOESWITH_IS_BARE);
    this.tags = tags;
    this.dropout = settings.dropout();
    this.spelling = add("spelling", new Spelling());
    int inputs = hidden + Spelling.WIDTH;
    this.mlp = add("mlp", new Linear(inputs, WIDTH, Initializer.normal(Math.sqrt(2.0 / inputs))));
    for (TagColumn column : TagColumn.values()) {
      if (!tags.of(column).isEmpty()) {
        columns.put(column, classifier(nameOf(column), tags.of(column)));
      }
    }
    this.lemmas = tags.lemmas().isEmpty() ? null : classifier(LEMMAS, tags.lemmas());
  }

  static String nameOf(TagColumn column) {
    return column.name().toLowerCase(Locale.ROOT);
  }

  static @Nullable Head of(int hidden, ModelSettings settings, Lexicon lexicon) {
    Tagsets known = settings.tags();
    return known == null ? null : new TagHead(hidden, settings, known, lexicon);
  }

  @Override
  String name() {
    return NAME;
  }

  @Override
  Task task() {
    return Task.TAGS;
  }

  @Override
  Set<Column> columns() {
    Set<Column> filled = EnumSet.of(Column.LEMMA, Column.UPOS, Column.XPOS, Column.FEATS);
    filled.removeIf(
        column ->
            switch (column) {
              case UPOS -> tags.upos().isEmpty();
              case XPOS -> tags.xpos().isEmpty();
              case FEATS -> tags.features().isEmpty();
              default -> lemmas == null;
            });
    return filled;
  }

  /** The cross-entropies of all columns, summed over the words that have them. */
  @Override
  Var loss(Words words, List<Sentence> gold) {
    Var features = features(words, gold);
    Var loss =
        lemmas == null
            ? Var.full(words.step(), 0, 1, 1)
            : lemmaLoss(lemmas.forward(features), words, gold);
    for (Map.Entry<TagColumn, Linear> entry : columns.entrySet()) {
      TagColumn column = entry.getKey();
      int[] targets =
          targets(words, gold, column::annotated, word -> tags.of(column).indexOf(column.of(word)));
      loss = loss.add(entry.getValue().forward(features).crossEntropySum(targets));
    }
    return loss.mul(WEIGHT);
  }

  @Override
  Runnable draft(BatchParse batch) {
    Scored scored = score(batch.words, batch.seen);
    batch.tagChoices = scored;
    batch.revise((node, row, _) -> new Draft.Node(node.head(), node.label(), scored.best(row)));
    return () ->
        batch
            .sentences()
            .forEach(
                s -> {
                  Sentence given = batch.results.get(s);
                  batch.tagged.set(
                      s,
                      scored.tag(
                          given, batch.seen.get(s), batch.rows.start(s), batch.drafts.get(s)));
                  if (batch.wants(this)) {
                    batch.results.set(s, copyTags(batch.tagged.get(s), given));
                  }
                });
  }

  /** It asks for all scores before it waits for any. */
  private Scored score(Words words, List<Sentence> sentences) {
    Step step = words.step();
    Var features = features(words, sentences);
    Map<TagColumn, Supplier<TopScores>> coming = new EnumMap<>(TagColumn.class);
    columns.forEach(
        (column, layer) ->
            coming.put(
                column, TopScores.later(step, TAGS_LISTED, layer.forward(features).tensor())));
    RuleScores rules =
        lemmas == null ? null : RuleScores.of(lemmas.forward(features), fitting(words, sentences));
    Map<TagColumn, TopScores> lists = new EnumMap<>(TagColumn.class);
    coming.forEach((column, later) -> lists.put(column, later.get()));
    return new Scored(words, lists, rules);
  }

  /** What the device gave for a batch. */
  final class Scored implements BatchParse.TagChoices {
    private final Map<TagColumn, TopScores> columns;
    private final @Nullable RuleScores rules;
    private final @Nullable Tags[] best;

    private Scored(Words words, Map<TagColumn, TopScores> columns, @Nullable RuleScores rules) {
      this.columns = columns;
      this.rules = rules;
      this.best = new Tags[words.sentences().total()];
      int[] rows = words.wordRows().toArray();
      HostWork.over(words.step(), IntStream.of(rows))
          .forEach(row -> best[row] = decoder.best(row, columns));
      fetch(IntStream.of(rows).filter(row -> best[row] == null).toArray());
    }

    @Override
    public void fetch(int[] rows) {
      columns.values().forEach(lists -> lists.fetch(IntStream.of(rows)));
    }

    @Override
    public Tags best(int row) {
      Tags sure = best[row];
      return sure != null ? sure : Objects.requireNonNull(decoder.best(row, columns));
    }

    @Override
    public List<Choice<Tags>> alternatives(int row) {
      return decoder.alternatives(row, columns);
    }

    /** Gives the sentence at row {@code root} the tags of a draft, and lemmas that suit them. */
    Sentence tag(Sentence sentence, Sentence seen, int root, Draft draft) {
      Lemmatizer inLanguage = lemmatizer.forSentence(sentence);
      List<Word> words = new ArrayList<>();
      for (Word word : sentence.words()) {
        Draft.Node node = draft.get(word.id());
        String folded = seen.words().get(word.id() - 1).form();
        String lemma =
            rules == null || (bareGoeswith && node.label().equals(UdRule.GOESWITH))
                ? Tags.ABSENT
                : inLanguage.lemma(word.form(), folded, node.tags(), rules.ofRow(root + word.id()));
        words.add(
            new Word(
                word.id(),
                word.form(),
                lemma,
                node.tags().upos(),
                node.tags().xpos(),
                node.tags().features(),
                Word.NO_HEAD,
                Tags.ABSENT,
                Tags.ABSENT,
                Tags.ABSENT));
      }
      return new Sentence(List.of(), words, List.of(), List.of());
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
  private Var lemmaLoss(Var scores, Words words, List<Sentence> gold) {
    List<LemmaRule> rules = tags.lemmas();
    int[] targets =
        targets(
            words,
            gold,
            TagColumn::withLemmas,
            word -> rules.indexOf(LemmaRule.of(word.form(), word.lemma())));
    return RuleScores.masked(scores, fitting(words, gold)).crossEntropySum(targets);
  }

  /** For each row, the rules that fit its form. */
  private int[][] fitting(Words words, List<Sentence> sentences) {
    Offsets rows = words.sentences();
    int[][] ofRow = new int[rows.total()][0];
    HostWork.over(words.step(), IntStream.range(0, sentences.size()))
        .forEach(
            s ->
                sentences
                    .get(s)
                    .words()
                    .forEach(
                        word ->
                            ofRow[rows.start(s) + word.id()] =
                                lemmatizer.rules().fitting(word.form())));
    return ofRow;
  }

  private Var features(Words words, List<Sentence> sentences) {
    Var spelled = spelling.forward(words.step(), words.sentences(), sentences);
    Var input = Var.cat(1, words.vectors(), spelled).over(words.sentences());
    return mlp.forward(input).activate(Activation.LEAKY_RELU_TENTH).dropout(dropout);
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

  private Linear classifier(String name, List<?> classes) {
    return add(name, new Linear(WIDTH, classes.size(), Initializer.zeros()));
  }
}
