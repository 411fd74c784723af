package dev.stemma.train.internal.segment;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.segment.SegmenterSettings;
import dev.stemma.parser.internal.tags.Edit;
import dev.stemma.train.internal.data.Tally;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the edits that turn a treebank's multiword tokens into their words. */
final class Expansions {
  private static final int MOST_EDITS = 2_000;

  private final Map<List<String>, Edit> chosen = new HashMap<>();
  private final Tally<Edit> uses = new Tally<>();

  /** Any of a token's words could be the stem. The edit that serves the most tokens wins. */
  Expansions(List<Sentence> sentences) {
    Map<List<String>, List<Edit>> candidates = new LinkedHashMap<>();
    sentences.stream()
        .flatMap(sentence -> SurfaceToken.of(sentence).stream())
        .filter(token -> token.words().size() > 1)
        .forEach(token -> candidates.computeIfAbsent(key(token), _ -> candidates(token)));
    Tally<Edit> served = new Tally<>();
    candidates.values().stream().flatMap(List::stream).forEach(served::add);
    candidates.forEach(
        (token, edits) -> {
          Edit best = Collections.max(edits, Comparator.comparingLong(served::count));
          chosen.put(token, best);
          uses.add(best);
        });
  }

  List<Edit> edits() {
    return uses.commonest(MOST_EDITS);
  }

  Edit of(SurfaceToken token) {
    return token.words().size() == 1 ? Edit.NONE : chosen.getOrDefault(key(token), Edit.NONE);
  }

  /** The longest word's first, which so wins a tie. */
  private static List<Edit> candidates(SurfaceToken token) {
    List<String> words = token.words().stream().map(Word::form).toList();
    String between = SegmenterSettings.BETWEEN_WORDS;
    return IntStream.range(0, words.size())
        .boxed()
        .sorted(Comparator.comparingInt(stem -> -words.get(stem).length()))
        .map(
            stem -> {
              Edit edit = Edit.between(token.form(), words.get(stem));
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

  private static List<String> key(SurfaceToken token) {
    return Stream.concat(Stream.of(token.form()), token.words().stream().map(Word::form)).toList();
  }
}
