package dev.stemma.parser.internal.model;

import dev.stemma.parser.internal.tags.TagColumn;
import dev.stemma.parser.internal.tags.Tags;
import dev.stemma.parser.internal.tags.Tagsets;
import dev.stemma.parser.internal.ud.Choice;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Chooses a word's tags together: its XPOS and FEATS are ones that the data had with its UPOS. */
final class TagDecoder {
  private static final int FEATURES_TRIED = 3;
  private static final int[] NO_COLUMN = {-1};

  /** A UPOS and the classes that go with it, where -1 stands for a column that the model lacks. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Family(int upos, int[] xpos, int[] features) {}

  private final Tagsets tags;
  private final int[] uposClasses;
  private final int[] xposClasses;
  private final int[] featureClasses;
  private final List<Family> families = new ArrayList<>();

  TagDecoder(Tagsets tags) {
    this.tags = tags;
    uposClasses = classes(tags.upos(), List.of());
    xposClasses = classes(tags.xpos(), List.of());
    featureClasses = classes(tags.features(), List.of());
    for (int upos : uposClasses) {
      String name = name(TagColumn.UPOS, upos);
      List<Tags> seen = tags.combinations().stream().filter(t -> t.upos().equals(name)).toList();
      families.add(
          new Family(
              upos,
              classes(tags.xpos(), seen.stream().map(Tags::xpos).toList()),
              classes(tags.features(), seen.stream().map(Tags::features).toList())));
    }
  }

  /** Null if the short lists leave a doubt, which the whole rows never do. */
  @Nullable Tags best(int row, Map<TagColumn, TopScores> scores) {
    Row word = new Row(row, scores);
    Family family = bestFamily(word);
    return word.isSure(family)
        ? word.tags(family, word.best(TagColumn.FEATURES, family.features))
        : null;
  }

  private Family bestFamily(Row word) {
    if (tags.combinations().isEmpty()) {
      return families.get(Math.max(0, word.best(TagColumn.UPOS, uposClasses)));
    }
    // Most families lose to that of the best UPOS even with the best of all other tags.
    double least = word.total(families.get(Math.max(0, word.best(TagColumn.UPOS, uposClasses))));
    double xpos = word.score(TagColumn.XPOS, word.best(TagColumn.XPOS, xposClasses));
    double features = word.score(TagColumn.FEATURES, word.best(TagColumn.FEATURES, featureClasses));
    Family best = families.getFirst();
    double bestScore = Double.NEGATIVE_INFINITY;
    for (Family family : families) {
      if (word.score(TagColumn.UPOS, family.upos) + xpos + features >= least) {
        double score = word.total(family);
        if (score > bestScore) {
          best = family;
          bestScore = score;
        }
      }
    }
    return best;
  }

  /** Each UPOS with its best few features, the best first. */
  List<Choice<Tags>> alternatives(int row, Map<TagColumn, TopScores> scores) {
    scores.values().forEach(lists -> lists.fetch(IntStream.of(row)));
    Row word = new Row(row, scores);
    List<Choice<Tags>> choices = new ArrayList<>();
    for (Family family : families) {
      double others = word.withoutFeatures(family);
      IntArrayList left = new IntArrayList(family.features);
      for (int tried = 0; tried < FEATURES_TRIED && !left.isEmpty(); tried++) {
        int features = word.best(TagColumn.FEATURES, left.toIntArray());
        left.rem(features);
        choices.add(
            new Choice<>(
                word.tags(family, features), others + word.score(TagColumn.FEATURES, features)));
      }
    }
    choices.sort(Comparator.comparingDouble(choice -> -choice.score()));
    return choices;
  }

  private String name(TagColumn column, int index) {
    return index < 0 ? Tags.ABSENT : tags.of(column).get(index);
  }

  private static int[] classes(List<String> known, List<String> seen) {
    Map<String, Integer> indices = new HashMap<>();
    known.forEach(name -> indices.put(name, indices.size()));
    BitSet found = new BitSet();
    seen.stream().filter(indices::containsKey).map(indices::get).forEach(found::set);
    return known.isEmpty() ? NO_COLUMN : found.isEmpty() ? all(known) : found.stream().toArray();
  }

  private static int[] all(List<String> classes) {
    return IntStream.range(0, classes.size()).toArray();
  }

  /** One word's scores. */
  private final class Row {
    private final int row;
    private final Map<TagColumn, TopScores> scores;

    Row(int row, Map<TagColumn, TopScores> scores) {
      this.row = row;
      this.scores = scores;
    }

    boolean isSure(Family family) {
      return knows(TagColumn.UPOS, family.upos)
          && knows(TagColumn.XPOS, best(TagColumn.XPOS, family.xpos))
          && knows(TagColumn.FEATURES, best(TagColumn.FEATURES, family.features));
    }

    private boolean knows(TagColumn column, int index) {
      TopScores table = scores.get(column);
      return table == null || table.knows(row, index);
    }

    Tags tags(Family family, int features) {
      return new Tags(
          name(TagColumn.UPOS, family.upos),
          name(TagColumn.XPOS, best(TagColumn.XPOS, family.xpos)),
          name(TagColumn.FEATURES, features));
    }

    double total(Family family) {
      return withoutFeatures(family)
          + score(TagColumn.FEATURES, best(TagColumn.FEATURES, family.features));
    }

    double withoutFeatures(Family family) {
      return score(TagColumn.UPOS, family.upos)
          + score(TagColumn.XPOS, best(TagColumn.XPOS, family.xpos));
    }

    int best(TagColumn column, int[] candidates) {
      TopScores table = scores.get(column);
      return table == null ? -1 : table.guess(row, candidates);
    }

    double score(TagColumn column, int index) {
      TopScores table = scores.get(column);
      return table == null ? 0 : table.bound(row, index);
    }
  }
}
