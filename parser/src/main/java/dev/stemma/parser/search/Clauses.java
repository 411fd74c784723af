package dev.stemma.parser.search;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.graph.Edge;
import dev.stemma.parser.search.Triple.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds each predicate's arguments: in the graph first, and then by the tree. */
final class Clauses {
  /** Conjuncts multiply: a list of 1,000 subjects and one of 1,000 objects would give a million. */
  private static final int MOST_PAIRS = 10_000;

  private static final Set<String> PASSIVE =
      Set.of("nsubj:pass", "aux:pass", "expl:pass", "obl:agent");

  /**
   * A predicate's arguments, as the grammar has them.
   *
   * @param copula or 0
   * @param denied by the predicate's own words, or by those that it shares
   */
  private record Clause(
      List<Integer> subjects, List<Integer> objects, int copula, boolean passive, boolean denied) {
    static final Clause NONE = new Clause(List.of(), List.of(), 0, false, false);
  }

  private final Nodes tree;
  private final Nodes graph;
  private final Map<Integer, Clause> known = new HashMap<>();

  Clauses(Sentence sentence) {
    tree = Nodes.tree(sentence);
    graph = Nodes.graph(sentence);
  }

  List<Triple> triples() {
    Set<Triple> triples = new LinkedHashSet<>();
    for (int node = 1; node <= graph.last; node++) {
      Clause clause = clause(node);
      boolean isVerb = isVerb(node) && (clause.copula == 0 || clause.passive);
      if (clause.passive) {
        List<Integer> agents = arguments(node, arc -> arc.is("obl:agent"));
        List<Integer> patients =
            Stream.concat(clause.subjects.stream(), clause.objects.stream()).toList();
        add(triples, node, Kind.PASSIVE, agents, patients);
      } else if (isVerb || !clause.objects.isEmpty()) {
        add(triples, node, Kind.ACTIVE, clause.subjects, clause.objects);
      } else if (!clause.subjects.isEmpty() && !isVerb(node) && graph.isWord(node)) {
        // "Made him happy" does not say that he is.
        if (clause.copula > 0 || (head(node, "xcomp") == 0 && head(node, "acl") == 0)) {
          add(triples, node, Kind.COPULA, clause.subjects, List.of(node));
        }
      }
    }
    return List.copyOf(triples);
  }

  private void add(
      Set<Triple> triples, int node, Kind kind, List<Integer> subjects, List<Integer> objects) {
    Clause clause = clause(node);
    int verb = kind == Kind.COPULA ? clause.copula : written(node);
    int governor = governor(node);
    for (int subject : subjects.isEmpty() ? List.of(0) : subjects) {
      for (int object : objects) {
        if (subject != object && triples.size() < MOST_PAIRS) {
          triples.add(
              new Triple(
                  word(subject).map(_ -> Phrase.of(tree, subject, false)),
                  word(verb),
                  Phrase.of(tree, object, kind == Kind.COPULA),
                  kind,
                  clause.denied || isNone(subject) || isNone(object),
                  word(governor)));
        }
      }
    }
  }

  /** A clause may draw on its head's, so those above it come first. Heads may form a cycle. */
  private Clause clause(int node) {
    List<Integer> unknown = new ArrayList<>();
    for (int at = node; at > 0 && known.putIfAbsent(at, Clause.NONE) == null; ) {
      unknown.add(at);
      at = Math.max(head(at, "conj"), head(at, "xcomp"));
    }
    unknown.reversed().forEach(at -> known.put(at, infer(at)));
    return known.getOrDefault(node, Clause.NONE);
  }

  private Clause infer(int node) {
    List<Integer> subjects = arguments(node, arc -> arc.is("nsubj") && !isOuter(arc));
    List<Integer> objects = arguments(node, arc -> arc.is("obj"));
    int copula = dependents(node, arc -> arc.is("cop")).findFirst().orElse(0);
    boolean passive = isPassive(node);
    boolean denied = isDenied(node);
    boolean hasOwnSubject =
        own(node).anyMatch(arc -> arc.is("nsubj") || arc.is("csubj") || arc.label().equals("expl"));
    boolean lacksSubject = subjects.isEmpty() && !hasOwnSubject;

    int first = head(node, "conj");
    int controller = head(node, "xcomp");
    int noun = head(node, "acl");
    if (first > 0) {
      Clause shared = clause(first);
      boolean isBare = !hasOwnSubject && own(node).noneMatch(arc -> arc.is("aux") || arc.is("cop"));
      boolean sharesAuxiliary = isBare && !has(node, "VerbForm", "Fin") && isLike(node, first);
      if (lacksSubject && agree(node, first) && (isVerb(node) || copula > 0 || sharesAuxiliary)) {
        subjects = shared.subjects;
      }
      if (sharesAuxiliary) {
        copula = shared.copula;
        passive |= shared.passive && (objects.isEmpty() || has(node, "Voice", "Pass"));
        denied |= shared.denied && !has(first, "Polarity", "Neg") && !isContrast(node);
      }
      if (objects.isEmpty() && isVerb(node) && !hasOwnSubject && graph.isWord(node)) {
        objects = shared.objects.stream().filter(o -> first < node && node < o).toList();
      }
    } else if (controller > 0) {
      Clause main = clause(controller);
      denied |= main.denied;
      if (lacksSubject) {
        List<Integer> addressees = arguments(controller, arc -> arc.is("iobj"));
        subjects =
            Stream.of(main.objects, addressees)
                .filter(candidates -> !candidates.isEmpty())
                .findFirst()
                .orElse(main.subjects);
      }
    } else if (noun > 0 && graph.down(node).stream().noneMatch(arc -> arc.dependent() == noun)) {
      // A relative clause with no pronoun, or a participle: the noun fills the gap.
      boolean isRelative = graph.word(node).relation().equals("acl:relcl");
      boolean isOpen = !hasRelativeWord(node);
      boolean isParticiple =
          !has(node, "VerbForm", "Inf") && own(node).noneMatch(arc -> arc.is("mark"));
      if (isOpen && lacksSubject && (isRelative || isParticiple) && !isSpeaker(node)) {
        subjects = List.of(noun);
      } else if (isOpen && isRelative && objects.isEmpty() && !passive && isVerb(node)) {
        objects = own(node).anyMatch(this::fillsGap) ? objects : List.of(noun);
      }
    }
    return new Clause(subjects, objects, copula, passive, denied);
  }

  /** The words that these arcs lead to, with their conjuncts, and nouns for relative pronouns. */
  private List<Integer> arguments(int node, Predicate<Edge> isWanted) {
    Set<Integer> found = new LinkedHashSet<>();
    for (int argument : dependents(node, isWanted).filter(graph::isWord).toList()) {
      int noun = isRelativePronoun(argument) ? antecedent(node) : 0;
      if (noun > 0 || argument == antecedent(node)) {
        found.add(noun > 0 ? noun : argument);
        continue;
      }
      found.add(argument);
      tree.down(argument).stream()
          .filter(arc -> arc.is("conj") && !isVerb(arc.dependent()))
          .filter(arc -> own(arc.dependent()).noneMatch(a -> a.is("nsubj") || a.is("orphan")))
          .forEach(arc -> found.add(arc.dependent()));
    }
    return List.copyOf(found);
  }

  /** The noun whose relative clause this predicate is in, or 0. */
  private int antecedent(int node) {
    int at = node;
    for (int step = 0; at > 0 && step < graph.last; step++) {
      if (head(at, "acl") > 0) {
        return head(at, "acl");
      }
      at = Math.max(head(at, "conj"), Math.max(head(at, "xcomp"), head(at, "ccomp")));
    }
    return 0;
  }

  /** Where a treebank has no types of pronouns, it is one that starts a relative clause. */
  private boolean isRelativePronoun(int node) {
    Word word = tree.word(node);
    if (word.features().contains("PronType")) {
      return has(node, "PronType", "Rel") || (has(node, "PronType", "Int") && startsRelative(word));
    }
    return word.upos().equals("PRON")
        && !word.features().contains("Person")
        && startsRelative(word);
  }

  private boolean startsRelative(Word word) {
    int head = word.head();
    return head > 0
        && head <= tree.last
        && tree.word(head).relation().equals("acl:relcl")
        && tree.down(head).stream()
            .filter(arc -> !arc.is("punct"))
            .allMatch(arc -> arc.dependent() >= word.id());
  }

  /** Whether a word of the clause stands for the noun, as in "the house in which I live". */
  private boolean hasRelativeWord(int node) {
    return own(node)
        .flatMap(arc -> Stream.concat(Stream.of(arc), own(arc.dependent())))
        .filter(arc -> !arc.is("mark"))
        .anyMatch(arc -> isRelativePronoun(arc.dependent()));
  }

  /** The gap may lie in a further clause or after a stranded preposition, or be "where". */
  private boolean fillsGap(Edge arc) {
    return arc.is("xcomp")
        || arc.is("ccomp")
        || arc.is("expl")
        || (arc.is("obl") && tree.word(arc.dependent()).upos().equals("ADP"))
        || ((arc.is("advmod") || arc.is("obl")) && startsRelative(tree.word(arc.dependent())));
  }

  private boolean isPassive(int node) {
    boolean isMarked =
        own(node).anyMatch(arc -> PASSIVE.contains(arc.label()))
            || (!graph.isWord(node)
                && dependents(node, arc -> arc.label().equals("nsubj:pass")).findAny().isPresent());
    // In "has eaten the bread", some treebanks mark the participle passive.
    return isMarked
        || (has(node, "Voice", "Pass")
            && isVerb(node)
            && own(node).noneMatch(arc -> arc.is("obj")));
  }

  private boolean isDenied(int node) {
    // In Czech, "unhappy" has the feature too, and the phrase keeps it.
    return (isVerb(node) && has(node, "Polarity", "Neg"))
        || own(node)
            .filter(arc -> arc.is("advmod") || arc.is("aux") || arc.is("cop") || arc.is("compound"))
            .anyMatch(arc -> Negation.isNegative(tree.word(arc.dependent())) && !isNotOnly(arc));
  }

  /** "Not only" denies nothing. */
  private boolean isNotOnly(Edge negation) {
    int next = negation.dependent() + 1;
    return next <= tree.last
        && Set.of("only", "nur", "seulement", "solo", "sólo", "só", "alleen", "только")
            .contains(tree.word(next).form());
  }

  /** "Not cheap but good". */
  private boolean isContrast(int node) {
    return own(node)
        .filter(arc -> arc.is("cc"))
        .noneMatch(
            arc ->
                has(arc.dependent(), "Polarity", "Neg")
                    || Set.of("or", "nor", "oder", "noch", "ou", "ni", "o", "of", "eller")
                        .contains(tree.word(arc.dependent()).lemma()));
  }

  /** "Nobody", or "no dog". */
  private boolean isNone(int node) {
    return node > 0
        && (has(node, "PronType", "Neg")
            || own(node).anyMatch(arc -> arc.is("det") && has(arc.dependent(), "PronType", "Neg"))
            || (head(node, "conj") > 0 && own(node).anyMatch(this::isParticleNot)));
  }

  private boolean isParticleNot(Edge arc) {
    return arc.is("advmod") && Negation.isNegative(tree.word(arc.dependent())) && !isNotOnly(arc);
  }

  /** A language that drops its subjects may change them between two verbs. */
  private boolean agree(int node, int other) {
    return Stream.of("Person", "Number")
        .allMatch(
            feature -> {
              String own = Attribute.item(graph.word(node).features(), feature);
              String others = Attribute.item(graph.word(other).features(), feature);
              return own == null || others == null || own.equals(others) || !isVerb(other);
            });
  }

  private boolean isSpeaker(int node) {
    return has(node, "Person", "1") || has(node, "Person", "2");
  }

  private boolean isLike(int node, int other) {
    return isVerb(node) == isVerb(other);
  }

  private int governor(int node) {
    int first = head(node, "conj");
    return head(first > 0 && !has(node, "VerbForm", "Fin") ? first : node, "xcomp");
  }

  /** An elided verb is a copy of the one that it is joined to. */
  private int written(int node) {
    return graph.isWord(node)
        ? node
        : graph.up(node).stream().map(Edge::head).filter(graph::isWord).findFirst().orElse(0);
  }

  private static boolean isOuter(Edge arc) {
    return arc.label().equals("nsubj:outer");
  }

  private boolean isVerb(int node) {
    String tag = graph.word(node).upos();
    return tag.equals("VERB") || tag.equals("AUX");
  }

  private boolean has(int node, String feature, String value) {
    String values = Attribute.item(graph.word(node).features(), feature);
    return values != null && ("," + values + ",").contains("," + value + ",");
  }

  /** The node's head in the tree if the arc is of this kind, or else 0. */
  private int head(int node, String relation) {
    List<Edge> arcs = graph.isWord(node) ? tree.up(node) : List.of();
    return !arcs.isEmpty() && arcs.getFirst().is(relation) ? arcs.getFirst().head() : 0;
  }

  /** The arcs of the tree alone, which no other predicate shares. */
  private Stream<Edge> own(int node) {
    return graph.isWord(node) ? tree.down(node).stream() : Stream.empty();
  }

  /** In the graph, or else in the tree, whose labels may have subtypes that the graph's lack. */
  private Stream<Integer> dependents(int node, Predicate<Edge> isWanted) {
    List<Edge> arcs = graph.down(node).stream().filter(isWanted).toList();
    return (arcs.isEmpty() ? own(node).filter(isWanted) : arcs.stream()).map(Edge::dependent);
  }

  private Optional<Word> word(int node) {
    return node == 0 ? Optional.empty() : Optional.of(graph.word(node));
  }
}
