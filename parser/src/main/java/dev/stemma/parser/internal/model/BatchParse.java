package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Step;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.internal.tags.Tags;
import dev.stemma.parser.internal.ud.Choice;
import dev.stemma.parser.internal.ud.Draft;
import dev.stemma.parser.internal.ud.UdRule;
import dev.stemma.tensor.Offsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One batch on its way from word vectors to annotated sentences: all that its heads share. While
 * they decode, another batch has the device.
 */
final class BatchParse {
  final Step step;
  final Words words;
  final Offsets rows;
  final Decoding decoding;
  final TreeAlgorithm algorithm;

  /** The input as the model reads it. */
  final List<Sentence> seen;

  /** The input, which gains the wanted columns. */
  final List<Sentence> results;

  /**
   * The forms with the model's own tags, once they are written, so that no head reads the input's.
   */
  final List<Sentence> tagged;

  /** The tree and the tags, while they can still change. */
  final List<Draft> drafts = new ArrayList<>();

  /** Whether the drafts' arcs are a tree. */
  boolean hasTree;

  /** Those that the tree and the tags must keep. */
  final List<UdRule> rules;

  /** Absent until a head has drafted tags. */
  @Nullable TagChoices tagChoices;

  /** The tags that the word in a row might have. */
  interface TagChoices {
    Tags best(int row);

    /** Gets ready for {@link #alternatives}. */
    void fetch(int[] rows);

    List<Choice<Tags>> alternatives(int row);
  }

  BatchParse(
      Step step, Words words, List<Example> batch, Decoding decoding, ModelSettings settings) {
    this.step = step;
    this.words = words;
    this.rows = words.sentences();
    this.decoding = decoding;
    this.algorithm = Objects.requireNonNullElse(decoding.algorithm(), settings.algorithm());
    this.rules = settings.rules();
    this.seen = batch.stream().map(Example::seen).toList();
    this.results = new ArrayList<>(batch.stream().map(Example::sentence).toList());
    this.tagged =
        new ArrayList<>(
            settings.tags() == null
                ? results.stream().map(s -> Sentence.of(s.forms())).toList()
                : results);
    this.hasTree = decoding.overGivenTree();
    for (Sentence sentence : results) {
      Draft draft = new Draft(sentence.words().size());
      sentence
          .words()
          .forEach(w -> draft.set(w.id(), new Draft.Node(w.head(), Tags.ABSENT, Tags.NONE)));
      drafts.add(draft);
    }
  }

  List<Sentence> by(List<Head> heads) {
    // The rules tie the tree to the tags, so both are found whichever is wanted.
    boolean all =
        !rules.isEmpty() || heads.stream().anyMatch(head -> wants(head) && head.readsOthers());
    List<Runnable> writers =
        heads.stream().filter(head -> all || wants(head)).map(head -> head.draft(this)).toList();
    writers.forEach(Runnable::run);
    return results;
  }

  boolean wants(Head head) {
    return decoding.tasks().contains(head.task());
  }

  /** A word's draft, given its row and that of its sentence's root. */
  interface Revision {
    Draft.Node of(Draft.Node node, int row, int root);
  }

  void revise(Revision revision) {
    sentences()
        .forEach(
            s -> {
              Draft draft = drafts.get(s);
              for (int word = 1; word <= draft.words(); word++) {
                draft.set(word, revision.of(draft.get(word), rows.start(s) + word, rows.start(s)));
              }
            });
  }

  /** The row of each word's head. A root's own entry points at itself. */
  int[] headRows() {
    return IntStream.range(0, drafts.size())
        .flatMap(
            s ->
                IntStream.range(0, rows.length(s))
                    .map(w -> rows.start(s) + drafts.get(s).get(w).head()))
        .toArray();
  }

  /** The sentences' numbers, in parallel where the cores are free. */
  IntStream sentences() {
    return HostWork.over(step, IntStream.range(0, results.size()));
  }
}
