package dev.stemma.parser.internal.ud;

import dev.stemma.parser.internal.tags.Tags;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** What UD asks of a tree in every language: level 3 of its validator. Models name these. */
public enum UdRule {
  /**
   * A {@code punct} is a PUNCT and a PUNCT a {@code punct}, a {@code cop} is no verb, and so on.
   */
  TAG_FITS_RELATION {
    @Override
    public boolean isBrokenAt(Draft tree, int word) {
      String external = tree.tags(word).feature("ExtPos");
      String upos = external.isEmpty() ? tree.tags(word).upos() : external;
      String relation = tree.relation(word);
      if (upos.equals(Tags.ABSENT)) {
        return false;
      }
      if (upos.equals("PUNCT")) {
        return !relation.equals("punct") && !relation.equals("root");
      }
      Set<String> allowed = ONLY_TAGS.get(relation);
      return (allowed != null && !allowed.contains(upos))
          || BARRED_TAGS.getOrDefault(relation, Set.of()).contains(upos)
          || (upos.equals("PROPN") && tree.hasChild(word, c -> tree.relation(c).equals("fixed")));
    }
  },

  HEAD_COMES_FIRST {
    @Override
    public boolean isBrokenAt(Draft tree, int word) {
      return tree.head(word) > word && LEFT_HEADED.contains(tree.relation(word));
    }
  },

  ONE_SUBJECT {
    @Override
    public boolean isBrokenAt(Draft tree, int word) {
      return isInnerSubject(tree, word)
          && tree.hasChild(tree.head(word), other -> other != word && isInnerSubject(tree, other));
    }
  },

  ONE_OBJECT {
    @Override
    public boolean isBrokenAt(Draft tree, int word) {
      return tree.relation(word).equals("obj")
          && tree.hasChild(tree.head(word), c -> c != word && tree.relation(c).equals("obj"));
    }
  },

  /** A nominal that heads no clause takes {@code nmod}, and not {@code obl}. */
  OBLIQUE_IN_CLAUSE {
    @Override
    public boolean isBrokenAt(Draft tree, int word) {
      int head = tree.head(word);
      return tree.relation(word).equals("obl")
          && NOMINAL_TAGS.contains(tree.tags(head).upos())
          && NOMINAL_RELATIONS.contains(tree.relation(head))
          && !tree.hasChild(head, child -> SIGNS_OF_CLAUSE.contains(tree.relation(child)));
    }
  },

  /** A function word has few kinds of dependent. */
  FUNCTION_WORDS_ARE_LEAVES {
    @Override
    public boolean isBrokenAt(Draft tree, int word) {
      int head = tree.head(word);
      Set<String> allowed = ONLY_CHILDREN.get(tree.relation(head));
      String relation = tree.relation(word);
      if (allowed == null || allowed.contains(relation)) {
        return false;
      }
      boolean negation =
          relation.equals("advmod")
              && !tree.relation(head).equals("punct")
              && tree.tags(word).feature("Polarity").equals("Neg");
      boolean ofPossessor =
          tree.relation(head).equals("det")
              && tree.tags(head).feature("Poss").equals("Yes")
              && UNDER_POSSESSOR.contains(relation);
      return !negation && !ofPossessor;
    }
  },

  /** An arc that is non-projective anyway may pass over it. */
  PUNCTUATION_CROSSES_NOTHING {
    @Override
    public boolean isBrokenAt(Draft tree, int word) {
      return tree.relation(word).equals("punct")
          && tree.crosses(word)
          && (hasGap(tree, word) || makesGap(tree, word));
    }
  },

  /** The later parts of a wrongly split word follow the first, which alone has its tags. */
  GOESWITH_IS_BARE {
    @Override
    public boolean isBrokenAt(Draft tree, int word) {
      if (!tree.relation(word).equals(GOESWITH)) {
        return false;
      }
      int head = tree.head(word);
      Tags tags = tree.tags(word);
      Tags first = tree.tags(head);
      return IntStream.range(head + 1, word)
              .anyMatch(part -> tree.head(part) != head || !tree.relation(part).equals(GOESWITH))
          || (!tags.upos().equals(Tags.ABSENT)
              && !(tags.upos().equals("X")
                  && tags.features().equals(Tags.ABSENT)
                  && first.feature("Typo").equals("Yes")));
    }
  };

  public static final String GOESWITH = "goeswith";

  private static final Set<String> UNIVERSAL =
      set(
          """
          acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det \
          discourse dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl \
          orphan parataxis punct reparandum root vocative xcomp""");

  private static final Map<String, Set<String>> ONLY_TAGS =
      Map.of(
          "det", set("DET PRON"),
          "nummod", set("NUM NOUN SYM"),
          "advmod", set("ADV ADJ CCONJ DET PART SYM"),
          "expl", set("PRON DET PART"),
          "aux", set("AUX"),
          "cop", set("AUX PRON DET SYM"),
          "punct", set("PUNCT"));

  private static final Map<String, Set<String>> BARRED_TAGS =
      Map.of(
          "case", set("PROPN ADJ PRON DET NUM AUX"),
          "mark", set("NOUN PROPN ADJ PRON DET NUM AUX INTJ"),
          "cc", set("NOUN PROPN ADJ PRON DET NUM VERB AUX INTJ"),
          "fixed", set("PROPN"));

  private static final String UNDER_FIXED = "goeswith reparandum conj punct";
  private static final String UNDER_AUX = UNDER_FIXED + " fixed cc";
  private static final String UNDER_CASE = UNDER_AUX + " advmod obl";
  private static final Map<String, Set<String>> ONLY_CHILDREN =
      Map.of(
          "case", set(UNDER_CASE),
          "mark", set(UNDER_CASE),
          "clf", set(UNDER_CASE),
          "aux", set(UNDER_AUX),
          "cop", set(UNDER_AUX),
          "det", set(UNDER_CASE + " det case clf flat compound discourse parataxis"),
          "cc", set(UNDER_FIXED + " fixed"),
          "fixed", set(UNDER_FIXED),
          "punct", set("punct"),
          "goeswith", Set.of());

  private static final Set<String> UNDER_POSSESSOR = set("appos acl nmod");
  private static final Set<String> LEFT_HEADED = set("conj fixed flat goeswith appos");
  private static final Set<String> NOMINAL_TAGS = set("NOUN PROPN PRON");
  private static final Set<String> NOMINAL_RELATIONS =
      set("nsubj obj iobj obl vocative dislocated expl nmod");
  private static final Set<String> SIGNS_OF_CLAUSE = set("cop nsubj csubj");

  public abstract boolean isBrokenAt(Draft tree, int word);

  /** Whether a label is one of UD version 2's, or a subtype of one. */
  public static boolean isUniversal(String label) {
    return UNIVERSAL.contains(label.split(":", -1)[0]);
  }

  /** Whether the arc to a word passes over one that is not under its head. */
  private static boolean hasGap(Draft tree, int word) {
    int head = tree.head(word);
    return IntStream.range(Math.min(word, head) + 1, Math.max(word, head))
        .anyMatch(inner -> !tree.dominates(head, inner));
  }

  /** Whether an arc passes over a word but not its head, from one that the word is not under. */
  private static boolean makesGap(Draft tree, int word) {
    return IntStream.rangeClosed(1, tree.words())
        .anyMatch(
            other -> {
              int left = Math.min(other, tree.head(other));
              int right = Math.max(other, tree.head(other));
              return left < word
                  && word < right
                  && (tree.head(word) < left || tree.head(word) > right)
                  && !tree.dominates(tree.head(other), word);
            });
  }

  private static boolean isInnerSubject(Draft tree, int word) {
    return tree.relation(word).endsWith("subj") && !tree.get(word).label().endsWith(":outer");
  }

  private static Set<String> set(String names) {
    return Set.of(names.split(" ", -1));
  }
}
