package dev.stemma.parser.internal.io;

import dev.stemma.parser.Input;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.TreeFault;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.graph.Graph;
import dev.stemma.tensor.InvalidInputException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads whole files of trees, and refuses the first fault by its line. */
public final class Treebanks {
  private Treebanks() {}

  /** Reads gold trees. A word may lack its head, but a word with a head has a label. */
  public static List<Sentence> read(List<Path> files, @Nullable Charset charset) {
    return read(files, charset, Set.of(Task.TREE));
  }

  /** Reads gold data for some tasks. */
  public static List<Sentence> read(List<Path> files, @Nullable Charset charset, Set<Task> tasks) {
    List<Sentence> sentences = new ArrayList<>();
    for (Path file : files) {
      for (Item.Found entry : readTrees(file, charset)) {
        checkLabels(entry);
        if (tasks.contains(Task.GRAPH)) {
          checkGraph(entry);
        }
        sentences.add(entry.sentence());
      }
    }
    return sentences;
  }

  /** Reads trees, labelled or not, with their places. */
  public static List<Item.Found> readTrees(Path file, @Nullable Charset charset) {
    List<Item.Found> trees = new ArrayList<>();
    try (ItemReader reader = open(file, charset)) {
      while (reader.next() instanceof Item.Found tree) {
        checkTree(tree);
        trees.add(tree);
      }
    }
    if (trees.isEmpty()) {
      throw new InvalidInputException(
          file + ":1: the file has no sentences. Give a treebank in CoNLL-U or CoNLL-X.");
    }
    return trees;
  }

  /** Reads CoNLL-U with its places: each item is an {@link Item.Found}. */
  public static ItemReader open(Path file, @Nullable Charset charset) {
    Input input =
        Input.of(file).withEncoding(Objects.requireNonNullElse(charset, StandardCharsets.UTF_8));
    return new ConlluReader(LineReader.of(input.content(), input.name(), 1));
  }

  /** Refuses one sentence for whatever {@link #read} would. */
  public static void check(Item.Found entry) {
    checkTree(entry);
    checkLabels(entry);
  }

  private static void checkTree(Item.Found entry) {
    Optional<TreeFault> fault = TreeFault.of(entry.sentence());
    if (fault.isPresent()) {
      throw refusal(entry, fault.get().word(), fault.get().problem());
    }
  }

  private static void checkLabels(Item.Found entry) {
    for (Word word : entry.sentence().words()) {
      if (word.head() != Word.NO_HEAD && word.relation().equals(Row.ABSENT)) {
        throw refusal(
            entry,
            word.id(),
            "the word has a HEAD but no DEPREL. Give it a label, or write _ in both.");
      }
    }
  }

  private static void checkGraph(Item.Found entry) {
    Optional<Word> word = Graph.fault(entry.sentence());
    if (word.isPresent()) {
      throw refusal(
          entry,
          word.get().id(),
          "DEPS has an item that is not HEAD:LABEL with the ID of a word or an empty node. Mend it, or leave 'graph' out of `tasks`.");
    }
  }

  private static InvalidInputException refusal(Item.Found entry, int id, String problem) {
    return new InvalidInputException(entry.place().ofWord(id) + ": " + problem);
  }
}
