package dev.stemma.parser.internal.tags;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A model's lemma rules. It finds the few that can apply to a form, without trying them all. */
public final class LemmaRules {
  /** Stands for the last letter of a rule that takes no ending away. */
  private static final int ANY = -1;

  private static final int LONGEST_REMEMBERED = 24;

  private record Key(LemmaRule.Casing casing, int lastLetter) {}

  private final List<LemmaRule> rules;
  private final Map<Key, IntArrayList> byEnding = new HashMap<>();
  private final Memo<int[]> remembered = new Memo<>(LONGEST_REMEMBERED);

  public LemmaRules(List<LemmaRule> rules) {
    this.rules = rules;
    for (int i = 0; i < rules.size(); i++) {
      Key key = new Key(rules.get(i).casing(), lastLetter(rules.get(i).edit().oldEnd()));
      byEnding.computeIfAbsent(key, _ -> new IntArrayList()).add(i);
    }
  }

  LemmaRule get(int rule) {
    return rules.get(rule);
  }

  /** Their numbers in rising order, in an array that must not be changed. */
  public int[] fitting(String form) {
    return remembered.get(form, this::find);
  }

  private int[] find(String form) {
    IntArrayList found = new IntArrayList();
    for (LemmaRule.Casing casing : LemmaRule.Casing.values()) {
      String cased = casing.apply(form);
      for (int last : new int[] {ANY, lastLetter(cased)}) {
        IntArrayList some = byEnding.get(new Key(casing, last));
        for (int i = 0; some != null && i < some.size(); i++) {
          if (rules.get(some.getInt(i)).edit().fits(cased)) {
            found.add(some.getInt(i));
          }
        }
      }
    }
    found.sort(null);
    return found.toIntArray();
  }

  private static int lastLetter(String text) {
    return text.isEmpty() ? ANY : text.charAt(text.length() - 1);
  }
}
