package dev.stemma.parser.internal.ud;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.tags.Tags;
import java.util.Arrays;
import java.util.function.IntPredicate;

/** A sentence's tree and tags while they can still change. Position 0 is the root. */
public final class Draft {
  /** All that is decided for one word. */
  public record Node(int head, String label, Tags tags) {}

  private final Node[] nodes;
  private final String[] relations;

  // Each word's dependents, from left to right, as a linked list that ends in 0.
  private final int[] firstChild;
  private final int[] nextSibling;
  private final int[] lastChild;
  private boolean linked;

  /** Every word must then be {@linkplain #set set}. */
  public Draft(int words) {
    nodes = new Node[words + 1];
    relations = new String[words + 1];
    firstChild = new int[words + 1];
    nextSibling = new int[words + 1];
    lastChild = new int[words + 1];
    set(0, new Node(0, "", Tags.NONE));
  }

  /** Of a sentence whose words all have heads. */
  public static Draft of(Sentence sentence) {
    Draft draft = new Draft(sentence.words().size());
    sentence.words().forEach(w -> draft.set(w.id(), new Node(w.head(), w.relation(), Tags.of(w))));
    return draft;
  }

  public int words() {
    return nodes.length - 1;
  }

  public Node get(int word) {
    return nodes[word];
  }

  public void set(int word, Node node) {
    int colon = node.label.indexOf(':');
    Node old = nodes[word];
    nodes[word] = node;
    relations[word] = colon < 0 ? node.label : node.label.substring(0, colon);
    linked &= old != null && old.head == node.head;
  }

  int head(int word) {
    return nodes[word].head;
  }

  Tags tags(int word) {
    return nodes[word].tags;
  }

  /** The label without its subtype. */
  String relation(int word) {
    return relations[word];
  }

  boolean hasChild(int word, IntPredicate test) {
    link();
    for (int child = firstChild[word]; child != 0; child = nextSibling[child]) {
      if (test.test(child)) {
        return true;
      }
    }
    return false;
  }

  boolean dominates(int ancestor, int word) {
    int above = word;
    while (above != ancestor && above != 0) {
      above = head(above);
    }
    return above == ancestor;
  }

  /** Whether the arc to a word crosses another, that from the root included. */
  boolean crosses(int word) {
    link();
    int left = Math.min(word, head(word));
    int right = Math.max(word, head(word));
    for (int inner = left + 1; inner < right; inner++) {
      if (head(inner) < left
          || head(inner) > right
          || (firstChild[inner] != 0 && (firstChild[inner] < left || lastChild[inner] > right))) {
        return true;
      }
    }
    return false;
  }

  private void link() {
    if (!linked) {
      Arrays.fill(firstChild, 0);
      for (int word = words(); word > 0; word--) {
        int head = head(word);
        lastChild[head] = firstChild[head] == 0 ? word : lastChild[head];
        nextSibling[word] = firstChild[head];
        firstChild[head] = word;
      }
      linked = true;
    }
  }
}
