package dev.stemma.parser;

import dev.stemma.parser.internal.io.ConlluFormat;
import dev.stemma.parser.internal.segment.Misc;
import dev.stemma.tensor.InvalidInputException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A sentence with all that CoNLL-U says of it. It is immutable and can always be written as
 * CoNLL-U, though its heads need not form a tree.
 *
 * @param comments whole comment lines, each starting with {@code #}
 * @param words at least one word, with ids 1, 2, 3 and so on
 * @param multiwordTokens in order and not overlapping
 * @param emptyNodes in order
 */
public record Sentence(
    List<String> comments,
    List<Word> words,
    List<MultiwordToken> multiwordTokens,
    List<EmptyNode> emptyNodes)
    implements Entry {
  private static final Pattern LINE_BREAK = Pattern.compile("\\R");

  /** Copies the lists, and refuses parts that do not fit together. */
  public Sentence {
    comments = List.copyOf(comments);
    words = List.copyOf(words);
    multiwordTokens = List.copyOf(multiwordTokens);
    emptyNodes = List.copyOf(emptyNodes);
    checkComments(comments);
    checkWords(words);
    checkMultiwordTokens(multiwordTokens, words.size());
    checkEmptyNodes(emptyNodes, words.size());
  }

  /**
   * Returns a sentence of these words with no annotation.
   *
   * @throws InvalidInputException if there is no form, or one is empty or holds a tab, a line break
   *     or an unpaired surrogate
   */
  public static Sentence of(List<String> forms) {
    List<Word> words = new ArrayList<>(forms.size());
    for (String form : forms) {
      int id = words.size() + 1;
      try {
        words.add(Word.of(id, form));
      } catch (InvalidInputException e) {
        throw new InvalidInputException("Word " + id + ": " + e.getMessage(), e);
      }
    }
    return new Sentence(List.of(), words, List.of(), List.of());
  }

  /** Returns the form of each word. */
  public List<String> forms() {
    return words.stream().map(Word::form).toList();
  }

  /** Returns the comment {@code # text}, or else the tokens with their spaces. */
  public String text() {
    return comment("text").orElseGet(() -> SurfaceToken.text(this).stripTrailing());
  }

  /** Returns some of the words, in order, as they are written. A space stands for any gap. */
  public String text(List<Word> some) {
    BitSet wanted = new BitSet();
    some.forEach(word -> wanted.set(word.id()));
    StringBuilder text = new StringBuilder();
    for (SurfaceToken token : SurfaceToken.of(this)) {
      int last = token.words().getLast().id();
      if (wanted.nextClearBit(token.words().getFirst().id()) > last) {
        text.append(token.form()).append(token.hasSpaceAfter() || !wanted.get(last + 1) ? " " : "");
      } else {
        token.words().stream()
            .filter(word -> wanted.get(word.id()))
            .forEach(word -> text.append(word.form()).append(' '));
      }
    }
    return text.toString().strip();
  }

  /** Returns the words whose head is this one, in order. */
  public List<Word> children(Word head) {
    return words.stream().filter(word -> word.head() == head.id()).toList();
  }

  /** Returns a word and all that depend on it, however far down, in order. */
  public List<Word> subtree(Word head) {
    Map<Integer, List<Word>> children = words.stream().collect(Collectors.groupingBy(Word::head));
    BitSet found = new BitSet();
    Queue<Word> open = new ArrayDeque<>(List.of(head));
    while (!open.isEmpty()) {
      int id = open.remove().id();
      if (!found.get(id)) { // The heads may form a cycle.
        found.set(id);
        open.addAll(children.getOrDefault(id, List.of()));
      }
    }
    return words.stream().filter(word -> found.get(word.id())).toList();
  }

  /**
   * Returns where a word stands in the raw text that it came from, by the {@code TokenRange} in its
   * MISC. The words of a multiword token share that token's span.
   */
  public Optional<Span> span(Word word) {
    return Misc.span(
        multiwordTokens.stream()
            .filter(token -> token.first() <= word.id() && word.id() <= token.last())
            .map(MultiwordToken::misc)
            .findFirst()
            .orElse(word.misc()));
  }

  /** Returns this sentence with other words, and all else as it is. */
  public Sentence withWords(List<Word> words) {
    return new Sentence(comments, words, multiwordTokens, emptyNodes);
  }

  /** Returns the value of the first comment {@code # key = value}. */
  public Optional<String> comment(String key) {
    for (String line : comments) {
      if (hasKey(line, key)) {
        return Optional.of(line.substring(line.indexOf('=') + 1).strip());
      }
    }
    return Optional.empty();
  }

  /**
   * Returns this sentence with the comment {@code # key = value}: in the key's old place, or else
   * last. Line breaks in the value become spaces.
   */
  public Sentence withComment(String key, String value) {
    String line = LINE_BREAK.matcher("# " + key + " = " + value).replaceAll(" ");
    List<String> lines = new ArrayList<>(comments);
    int place = 0;
    while (place < lines.size() && !hasKey(lines.get(place), key)) {
      place++;
    }
    lines.removeIf(old -> hasKey(old, key));
    lines.add(place, line);
    return new Sentence(lines, words, multiwordTokens, emptyNodes);
  }

  @Override
  public Sentence sentence() {
    return this;
  }

  @Override
  public String toConllu() {
    StringBuilder text = new StringBuilder();
    ConlluFormat.writePlain(this, text::append);
    return text.toString();
  }

  private static boolean hasKey(String comment, String key) {
    int equals = comment.indexOf('=');
    return equals > 0 && comment.substring(1, equals).strip().equals(key);
  }

  private static void checkComments(List<String> comments) {
    for (String comment : comments) {
      if (!comment.startsWith("#") || comment.contains("\n") || comment.contains("\r")) {
        throw new InvalidInputException("A comment must be one line that starts with '#'.");
      }
    }
  }

  private static void checkWords(List<Word> words) {
    if (words.isEmpty()) {
      throw new InvalidInputException("The sentence has no words. Give at least one.");
    }
    for (int i = 0; i < words.size(); i++) {
      if (words.get(i).id() != i + 1) {
        throw new InvalidInputException(
            "Word %d has id %d. Number the words 1, 2, 3 and so on."
                .formatted(i + 1, words.get(i).id()));
      }
    }
  }

  private static void checkMultiwordTokens(List<MultiwordToken> tokens, int wordCount) {
    int covered = 0;
    for (MultiwordToken token : tokens) {
      if (token.first() <= covered || token.last() > wordCount) {
        throw new InvalidInputException(
            "Multiword token %d-%d is out of place. Keep ranges in order, apart and within the %d words."
                .formatted(token.first(), token.last(), wordCount));
      }
      covered = token.last();
    }
  }

  private static void checkEmptyNodes(List<EmptyNode> nodes, int wordCount) {
    int after = 0;
    int index = 0;
    for (EmptyNode node : nodes) {
      index = node.after() == after ? index + 1 : 1;
      if (node.after() < after || node.after() > wordCount || node.index() != index) {
        throw new InvalidInputException(
            "Empty node %d.%d is out of place. Number those after word n as n.1, n.2 and so on."
                .formatted(node.after(), node.index()));
      }
      after = node.after();
    }
  }
}
