package dev.stemma.bench.table;

import dev.stemma.bench.race.Contender;
import dev.stemma.bench.race.Table;
import dev.stemma.bench.suites.Settings;
import dev.stemma.bench.whole.Sample;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.Tokenizer;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One row's texts.
 *
 * @param batches as a peer gets them, sorted by length
 * @param inTurn whether each batch is a call of its own
 */
record Texts(String name, String unit, List<List<String>> batches, boolean inTurn) {
  static final int LONGEST = 512;
  static final String SENTENCE = "She wants to leave and buy bread.";
  static final Texts SHORT =
      new Texts("one short sentence", "sentences", List.of(List.of(SENTENCE)), true);

  /** So many sentences from all over the treebank, each in a call of its own. */
  static Texts oneByOne(Sample sample, int count) {
    List<List<String>> each = sample.spread(count).stream().map(s -> List.of(text(s))).toList();
    return new Texts("one sentence at a time", "sentences", each, true);
  }

  /** So many batches, which have the lengths of the whole treebank's and as little padding. */
  static Texts sentences(Sample sample, Tokenizer tokenizer, int count, int words) {
    List<List<String>> batches =
        sample.sortedBatches(count, words, s -> tokenizer.encode(text(s)).length).stream()
            .map(batch -> batch.stream().map(Texts::text).toList())
            .toList();
    int size = batches.stream().mapToInt(List::size).sum();
    return new Texts(
        String.format(Locale.ROOT, "%,d sentences", size), "sentences", batches, false);
  }

  /** For a parser, whose own pieces are about as many as those of the settings' encoder. */
  static Texts documents(Sample sample, Settings settings) {
    return documents(sample, Checkpoint.open(settings.encoder()).tokenizer(), settings, 0);
  }

  /** Stretches of the treebank, which the special pieces and so many more bring to the limit. */
  static Texts documents(Sample sample, Tokenizer tokenizer, Settings settings, int more) {
    int room = LONGEST - tokenizer.encode("").length - more;
    int count = Math.ceilDiv(settings.batchWords(), 125);
    List<Sentence> all = sample.sentences();
    List<String> documents =
        IntStream.range(0, count)
            .mapToObj(
                d ->
                    IntStream.range(0, LONGEST / 2)
                        .mapToObj(i -> text(all.get((d * all.size() / count + i) % all.size())))
                        .collect(Collectors.joining(" ")))
            .map(text -> cut(text, tokenizer, room))
            .toList();
    List<List<String>> batches =
        settings.onGpu() ? List.of(documents) : documents.stream().map(List::of).toList();
    return new Texts("documents of 512 pieces", "documents", batches, false);
  }

  private static String cut(String text, Tokenizer tokenizer, int pieces) {
    Stream<Tokenizer.Piece> own =
        tokenizer.encodeWithOffsets(text).stream().filter(piece -> piece.end() > piece.start());
    return text.substring(0, own.limit(pieces).toList().getLast().end());
  }

  static String text(Sentence sentence) {
    return SurfaceToken.text(sentence).strip();
  }

  void race(Table table, Contender ours, List<Contender> rivals) {
    table.race(name, all().size(), unit, ours, rivals);
  }

  List<String> all() {
    return batches.stream().flatMap(List::stream).toList();
  }
}
