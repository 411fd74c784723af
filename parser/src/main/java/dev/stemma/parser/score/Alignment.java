package dev.stemma.parser.score;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Pairs the gold and system words of one text. Plain words pair when they have the same characters.
 * Round multiword tokens, whose words have no characters of their own, they pair by the longest
 * common subsequence of forms. Ties fall as in the official scorer.
 */
final class Alignment {
  record Pair(Node gold, Node system) {}

  private final List<Node> gold;
  private final List<Node> system;
  private final List<Pair> pairs = new ArrayList<>();
  private final int[] goldOfSystem;

  /** The next word of each side. */
  private int g;

  private int s;

  Alignment(List<Node> gold, List<Node> system) {
    this.gold = gold;
    this.system = system;
    goldOfSystem = new int[system.size()];
    Arrays.fill(goldOfSystem, Node.NOWHERE);
    while (g < gold.size() && s < system.size()) {
      if (gold.get(g).inMultiwordToken() || system.get(s).inMultiwordToken()) {
        alignStretch();
      } else if (gold.get(g).token().equals(system.get(s).token())) {
        pair(gold.get(g++), system.get(s++));
      } else {
        takeEarlier();
      }
    }
  }

  List<Pair> pairs() {
    return pairs;
  }

  /** Returns the gold index for a system index, or {@link Node#NOWHERE}. The root is its own. */
  int toGold(int systemIndex) {
    return systemIndex < 0 ? systemIndex : goldOfSystem[systemIndex];
  }

  boolean same(int goldIndex, int systemIndex) {
    return goldIndex != Node.NOWHERE && goldIndex == toGold(systemIndex);
  }

  /** Aligns the shortest stretch from here that cuts no multiword token of either side. */
  private void alignStretch() {
    Node goldWord = gold.get(g);
    Node systemWord = system.get(s);
    Document.Span opening = (goldWord.inMultiwordToken() ? goldWord : systemWord).token();
    if (!systemWord.inMultiwordToken() && systemWord.token().start() < opening.start()) {
      s++;
    } else if (!goldWord.inMultiwordToken() && goldWord.token().start() < opening.start()) {
      g++;
    }
    int firstGold = g;
    int firstSystem = s;
    int end = opening.end();
    while (isWithin(gold, g, end) || isWithin(system, s, end)) {
      Node taken = takeEarlier();
      if (taken.inMultiwordToken()) {
        end = Math.max(end, taken.token().end());
      }
    }
    pairCommonForms(gold.subList(firstGold, g), system.subList(firstSystem, s));
  }

  private static boolean isWithin(List<Node> words, int index, int end) {
    if (index == words.size()) {
      return false;
    }
    Node word = words.get(index);
    return word.inMultiwordToken() ? word.token().start() < end : word.token().end() <= end;
  }

  private Node takeEarlier() {
    boolean goldFirst =
        s == system.size()
            || (g < gold.size() && gold.get(g).token().start() <= system.get(s).token().start());
    return goldFirst ? gold.get(g++) : system.get(s++);
  }

  private void pairCommonForms(List<Node> golds, List<Node> systems) {
    // common[i][j]: the most pairs that the words from golds[i] and systems[j] on can make.
    int[][] common = new int[golds.size() + 1][systems.size() + 1];
    for (int i = golds.size() - 1; i >= 0; i--) {
      for (int j = systems.size() - 1; j >= 0; j--) {
        common[i][j] =
            sameForm(golds.get(i), systems.get(j))
                ? common[i + 1][j + 1] + 1
                : Math.max(common[i + 1][j], common[i][j + 1]);
      }
    }
    int i = 0;
    int j = 0;
    while (i < golds.size() && j < systems.size()) {
      if (sameForm(golds.get(i), systems.get(j))) {
        pair(golds.get(i++), systems.get(j++));
      } else if (common[i][j] == common[i + 1][j]) {
        i++;
      } else {
        j++;
      }
    }
  }

  private static boolean sameForm(Node a, Node b) {
    return a.form().toLowerCase(Locale.ROOT).equals(b.form().toLowerCase(Locale.ROOT));
  }

  private void pair(Node goldWord, Node systemWord) {
    pairs.add(new Pair(goldWord, systemWord));
    goldOfSystem[systemWord.index()] = goldWord.index();
  }
}
