package dev.stemma.parser.score;

import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes a faulty parse from gold sentences: the same text with other tokens, cuts and columns. */
final class Perturbation {
  /** A word with the gold sentence that its id and heads refer to. */
  private record Placed(int sentence, Word word) {}

  private record Token(String form, List<Placed> words) {}

  private final Random random;
  private final double rate;
  private final List<Word> donors;

  private Perturbation(List<Sentence> gold, long seed, double rate) {
    this.random = new Random(seed);
    this.rate = rate;
    this.donors = gold.stream().flatMap(sentence -> sentence.words().stream()).toList();
  }

  /** Makes each kind of error with probability {@code rate}. */
  static List<Sentence> of(List<Sentence> gold, long seed, double rate) {
    Perturbation perturbation = new Perturbation(gold, seed, rate);
    return perturbation.sentences(perturbation.retokenize(tokens(gold)));
  }

  private static Deque<Token> tokens(List<Sentence> gold) {
    Deque<Token> tokens = new ArrayDeque<>();
    for (int i = 0; i < gold.size(); i++) {
      int sentence = i;
      List<Placed> words =
          gold.get(i).words().stream().map(word -> new Placed(sentence, word)).toList();
      Map<Integer, MultiwordToken> ranges =
          gold.get(i).multiwordTokens().stream()
              .collect(Collectors.toMap(MultiwordToken::first, range -> range));
      for (int id = 1; id <= words.size(); id += tokens.getLast().words().size()) {
        MultiwordToken range = ranges.get(id);
        tokens.add(
            range == null
                ? new Token(words.get(id - 1).word().form(), words.subList(id - 1, id))
                : new Token(range.form(), words.subList(id - 1, range.last())));
      }
    }
    return tokens;
  }

  private List<Token> retokenize(Deque<Token> rest) {
    List<Token> tokens = new ArrayList<>();
    while (!rest.isEmpty()) {
      Token token = rest.pop();
      if (!errs() || rest.isEmpty()) {
        tokens.add(token);
        continue;
      }
      String form = token.form().replaceAll("\\p{Zs}", "");
      Placed first = token.words().getFirst();
      int half = form.offsetByCodePoints(0, form.codePointCount(0, form.length()) / 2);
      switch (random.nextInt(half == 0 ? 4 : 5)) {
        case 0 -> rest.push(new Token(form + " " + rest.pop().form(), List.of(first)));
        case 1 -> {
          Token next = rest.pop();
          rest.push(
              new Token(
                  form + next.form(),
                  Stream.concat(token.words().stream(), next.words().stream()).toList()));
        }
        case 2 -> tokens.add(new Token(form, List.of(token.words().getLast())));
        case 3 ->
            tokens.add(new Token(form, List.of(new Placed(first.sentence(), donor()), first)));
        default -> {
          rest.push(new Token(form.substring(half), token.words()));
          rest.push(new Token(form.substring(0, half), List.of(first)));
        }
      }
    }
    return tokens;
  }

  private List<Sentence> sentences(List<Token> tokens) {
    List<Sentence> sentences = new ArrayList<>();
    int start = 0;
    for (int end = 1; end <= tokens.size(); end++) {
      if (end == tokens.size() || cutsBetween(tokens.get(end - 1), tokens.get(end))) {
        sentences.add(sentence(tokens.subList(start, end)));
        start = end;
      }
    }
    return sentences;
  }

  private boolean cutsBetween(Token left, Token right) {
    boolean inGold = left.words().getLast().sentence() != right.words().getLast().sentence();
    boolean wrong = errs();
    // There are many more places for a false cut, so one takes two errors.
    return inGold ? !wrong : wrong && errs();
  }

  private Sentence sentence(List<Token> tokens) {
    List<Placed> sources = tokens.stream().flatMap(token -> token.words().stream()).toList();
    Map<String, Integer> ids = new HashMap<>();
    for (int id = 1; id <= sources.size(); id++) {
      Placed source = sources.get(id - 1);
      ids.put(source.sentence() + "/" + source.word().id(), id);
      ids.put(source.sentence() + "/0", 0);
    }
    int[] heads = heads(sources, ids);
    List<Word> words = new ArrayList<>();
    List<MultiwordToken> ranges = new ArrayList<>();
    for (Token token : tokens) {
      boolean several = token.words().size() > 1;
      if (several) {
        ranges.add(
            new MultiwordToken(
                words.size() + 1, words.size() + token.words().size(), token.form(), "_", "_"));
      }
      for (Placed source : token.words()) {
        int id = words.size() + 1;
        Word word = source.word();
        String form = errs() ? word.form().toUpperCase(Locale.ROOT) : word.form();
        words.add(
            new Word(
                id,
                several ? form : token.form(),
                orDonor(word).lemma(),
                orDonor(word).upos(),
                orDonor(word).xpos(),
                orDonor(word).features(),
                heads[id],
                orDonor(word).relation(),
                arcs(source, ids),
                "_"));
      }
    }
    return new Sentence(List.of(), words, ranges, List.of());
  }

  /** Starts with all words under the root, and moves each to its head if that makes no cycle. */
  private int[] heads(List<Placed> sources, Map<String, Integer> ids) {
    int count = sources.size();
    int root =
        IntStream.rangeClosed(1, count)
            .filter(id -> sources.get(id - 1).word().head() == 0)
            .findFirst()
            .orElse(1);
    int[] heads = new int[count + 1];
    Arrays.fill(heads, root);
    heads[root] = 0;
    for (int id = 1; id <= count; id++) {
      Placed source = sources.get(id - 1);
      int head =
          errs()
              ? 1 + random.nextInt(count)
              : ids.getOrDefault(source.sentence() + "/" + source.word().head(), 0);
      int above = head;
      while (above != 0 && above != id) {
        above = heads[above];
      }
      if (head != 0 && above == 0) {
        heads[id] = head;
      }
    }
    return heads;
  }

  private String arcs(Placed source, Map<String, Integer> ids) {
    List<String> arcs = new ArrayList<>();
    for (String arc : source.word().dependencies().split("\\|", -1)) {
      String[] parts = arc.split(":", 2);
      Integer head = ids.get(source.sentence() + "/" + parts[0]);
      if (head != null && !errs()) {
        arcs.add(head + ":" + parts[1] + (errs() ? ":x" : "") + (errs() ? ">dep:y" : ""));
      }
      if (head != null && errs()) {
        arcs.add(head + ":" + orDonor(source.word()).relation());
      }
    }
    return arcs.isEmpty() ? "_" : String.join("|", arcs);
  }

  private Word orDonor(Word word) {
    return errs() ? donor() : word;
  }

  private Word donor() {
    return donors.get(random.nextInt(donors.size()));
  }

  private boolean errs() {
    return random.nextDouble() < rate;
  }
}
