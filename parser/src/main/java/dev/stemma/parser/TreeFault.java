package dev.stemma.parser;

import java.util.List;
import java.util.Optional;

/**
 * Why a sentence's heads are no tree. A word without a head is no fault.
 *
 * @param word the id of a word that is to blame
 * @param problem the cause and the remedy
 */
public record TreeFault(int word, String problem) {
  /** Finds the first head out of range, second root or cycle. */
  public static Optional<TreeFault> of(Sentence sentence) {
    return ofHeads(sentence.words()).or(() -> ofCycle(sentence.words()));
  }

  private static Optional<TreeFault> ofHeads(List<Word> words) {
    int root = 0;
    for (Word word : words) {
      if (word.head() > words.size()) {
        return at(
            word.id(),
            "HEAD is %d, but the sentence ends at word %d. Write a word's ID, 0 for the root, or _."
                .formatted(word.head(), words.size()));
      }
      if (word.head() == 0) {
        if (root != 0) {
          return at(
              word.id(),
              "words %d and %d are both roots. Give HEAD 0 to one word only."
                  .formatted(root, word.id()));
        }
        root = word.id();
      }
    }
    return Optional.empty();
  }

  /** Walks up from each word in turn; a walk that meets its own trail is in a cycle. */
  private static Optional<TreeFault> ofCycle(List<Word> words) {
    int[] visitedFrom = new int[words.size() + 1];
    for (int start = 1; start <= words.size(); start++) {
      int id = start;
      while (id > 0 && visitedFrom[id] == 0) {
        visitedFrom[id] = start;
        id = words.get(id - 1).head();
      }
      if (id > 0 && visitedFrom[id] == start) {
        return at(
            id,
            "the heads form a cycle through word %d. Change one so that they lead to the root."
                .formatted(id));
      }
    }
    return Optional.empty();
  }

  private static Optional<TreeFault> at(int word, String problem) {
    return Optional.of(new TreeFault(word, problem));
  }
}
