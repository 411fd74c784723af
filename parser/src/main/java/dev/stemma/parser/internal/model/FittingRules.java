package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.tags.LemmaRule;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.spi.Backend;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the few lemma rules that can apply to a form, without trying them all. */
final class FittingRules {
  /** Stands for the last letter of a rule that takes no ending away. */
  private static final int ANY = -1;

  private static final int MOST_REMEMBERED = 10_000;
  private static final int LONGEST_REMEMBERED = 24;

  private record Key(LemmaRule.Casing casing, int lastLetter) {}

  private final List<LemmaRule> rules;
  private final Map<Key, IntArrayList> byEnding = new HashMap<>();

  private final Map<String, IntArrayList> remembered = new ConcurrentHashMap<>();

  FittingRules(List<LemmaRule> rules) {
    this.rules = rules;
    for (int i = 0; i < rules.size(); i++) {
      Key key = new Key(rules.get(i).casing(), lastLetter(rules.get(i).edit().oldEnd()));
      byEnding.computeIfAbsent(key, _ -> new IntArrayList()).add(i);
    }
  }

  /**
   * What hides the other rules' scores: 0 for a rule that fits a row's form, and else {@link
   * Backend#MASKED}. Many forms have the same rules, and share a row on the way to the device.
   */
  Var mask(Words words, List<Sentence> sentences) {
    Step step = words.step();
    Offsets rows = words.sentences();
    IntArrayList[] ofRow = new IntArrayList[rows.total()];
    Arrays.fill(ofRow, new IntArrayList());
    HostWork.over(step, IntStream.range(0, sentences.size()))
        .forEach(
            s ->
                sentences
                    .get(s)
                    .words()
                    .forEach(word -> ofRow[rows.start(s) + word.id()] = of(word.form())));
    Map<IntArrayList, Integer> distinct = new HashMap<>();
    int[] chosen = new int[ofRow.length];
    Arrays.setAll(chosen, row -> distinct.computeIfAbsent(ofRow[row], _ -> distinct.size()));
    float[] masks = new float[Math.multiplyExact(distinct.size(), rules.size())];
    Arrays.fill(masks, Backend.MASKED);
    distinct.forEach(
        (fitting, i) -> fitting.intStream().forEach(rule -> masks[i * rules.size() + rule] = 0));
    return Var.of(step, masks, distinct.size(), rules.size()).rows(chosen);
  }

  /**
   * Their numbers, in a list that must not be changed. Most words of a text have been there before.
   */
  IntArrayList of(String form) {
    if (remembered.size() > MOST_REMEMBERED) {
      remembered.clear();
    }
    return form.length() > LONGEST_REMEMBERED
        ? find(form)
        : remembered.computeIfAbsent(form, this::find);
  }

  private IntArrayList find(String form) {
    IntArrayList found = new IntArrayList();
    for (LemmaRule.Casing casing : LemmaRule.Casing.values()) {
      String cased = casing.apply(form);
      addFitting(byEnding.get(new Key(casing, ANY)), cased, found);
      addFitting(byEnding.get(new Key(casing, lastLetter(cased))), cased, found);
    }
    return found;
  }

  boolean gives(int rule, String form, String lemma) {
    return LemmaRule.fitting(form).test(rules.get(rule))
        && rules.get(rule).apply(form).equals(lemma);
  }

  private void addFitting(@Nullable IntArrayList some, String cased, IntArrayList found) {
    for (int i = 0; some != null && i < some.size(); i++) {
      if (rules.get(some.getInt(i)).edit().fits(cased)) {
        found.add(some.getInt(i));
      }
    }
  }

  private static int lastLetter(String text) {
    return text.isEmpty() ? ANY : text.charAt(text.length() - 1);
  }
}
