package dev.stemma.parser.search;

import dev.stemma.parser.internal.output.Glyphs;
import dev.stemma.parser.search.Query.Link;
import dev.stemma.parser.search.Query.Test;
import dev.stemma.parser.search.Query.Value;
import dev.stemma.tensor.InvalidInputException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads Semgrex's language by recursive descent.
 *
 * <pre>
 * pattern   = tree { ":" tree }
 * tree      = node [ relations ]
 * node      = "(" tree ")" | "[" node { "|" node } "]" | [ "!" ] "{" tests "}" [ "=" name ]
 * relations = all { "|" all }
 * all       = relation { [ "&amp;" ] relation }
 * relation  = [ "!" | "?" ] ( "[" relations "]" | symbol [ label ] [ ( "=" | "~" ) name ] node )
 * </pre>
 */
final class PatternParser {
  /** Matching recurses once or twice for each. */
  private static final int MOST_PARTS = 300;

  private static final char FIRST_COMBINING = 0x300;
  private static final int SHOWN_CHARS = 60;
  private static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*");
  private static final Pattern KEY = Pattern.compile("[\\p{L}_][\\w\\[\\]]*");
  private static final Pattern LABEL = Pattern.compile("(?U)%|\\w++(?::\\w++)*+");
  private static final Pattern WORD = Pattern.compile("(?U)\"[^\"]++\"|[^\\s;{}/|]++");
  private static final Pattern DEPTH = Pattern.compile("(\\d{1,4})(?:\\s*,\\s*(\\d{1,4}))?");
  private static final Pattern SYMBOL =
      Pattern.compile("[<>](?:\\+\\+|--)|>>|<<|<>|[<>]|==|\\.\\.?|--?|\\$(?:\\+\\+?|--?)");

  /** Of Universal Dependencies, but for SYM, which the Penn Treebank has too. */
  private static final Set<String> UNIVERSAL =
      Set.of(
          "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ VERB X"
              .split(" ", -1));

  /** The slots of names, in the order of the pattern. */
  final Map<String, Integer> nodeNames = new LinkedHashMap<>();

  final Map<String, Integer> arcNames = new LinkedHashMap<>();
  int slots;

  private final String text;
  private int at;
  private int parts;
  private int negations;

  PatternParser(String text) {
    this.text = composed(text);
  }

  Query pattern() {
    Query query = tree();
    while (take(":")) {
      if (take(":")) {
        throw fault(at - 2, "'::' is not supported. To count each value once, count the matches");
      }
      Query anywhere = new Link(Relation.order(_ -> true), Value.ANY, Link.UNNAMED, false, tree());
      query = new Query.Both(query, anywhere);
    }
    if (skip() < text.length()) {
      throw fault(at, "expected a relation such as >nsubj, or the end");
    }
    return query;
  }

  private Query tree() {
    Query node = node();
    return startsRelation() ? new Query.Both(node, relations()) : node;
  }

  private Query node() {
    count();
    if (take("(")) {
      Query tree = tree();
      expect(")", "a relation or ')'");
      return tree;
    }
    if (take("[")) {
      Query any = node();
      while (take("|")) {
        any = new Query.Either(any, node());
      }
      expect("]", "'|' or ']'");
      return any;
    }
    boolean negated = take("!");
    expect("{", "a node, such as {} or {lemma:go}");
    List<Test> tests = new ArrayList<>();
    if (!take("}")) {
      do {
        tests.add(test());
      } while (take(";"));
      expect("}", "';' or '}'. For a choice of values, write /this|that/");
    }
    boolean isNamed = !text.startsWith("==", skip()) && take("=");
    return new Query.Description(tests, negated, isNamed ? slot(nodeNames, arcNames) : slots++);
  }

  private Test test() {
    if (take("$")) {
      return (walk, node) -> walk.nodes.isRoot(node);
    }
    int start = skip();
    String name = require(KEY, "an attribute, as in {lemma:go}");
    Attribute attribute =
        Attribute.named(name)
            .orElseThrow(
                () -> fault(start, "there is no such attribute. Choose " + Attribute.NAMES));
    boolean negated = colon();
    if (!negated && Set.of("feats", "morphofeatures", "misc").contains(name) && take("{")) {
      return items(attribute);
    }
    int valueStart = skip();
    Value value = value(WORD, "a value, or a regular expression between slashes");
    String written = text.substring(valueStart, at).replaceAll("[/()]", "");
    boolean isText = Set.of("word", "form", "text", "value", "lemma").contains(name);
    boolean isUniversal =
        Set.of("pos", "tag").contains(name)
            && Stream.of(written.split("\\|", -1)).allMatch(UNIVERSAL::contains);
    Attribute asked = isUniversal ? Attribute.named("upos").orElseThrow() : attribute;
    return (walk, node) -> {
      String own = asked.of(walk.nodes, node);
      return (own != null && value.accepts(isText ? composed(own) : own, walk)) != negated;
    };
  }

  /** {@code {Tense:Past;Person!:3}}, after its brace. */
  private Test items(Attribute column) {
    record Item(Value key, boolean negated, Value value) {
      boolean holds(String items, Walk walk) {
        walk.spend(items.length() / 8);
        for (String item : items.split("\\|", -1)) {
          int equals = item.indexOf('=');
          if (equals > 0
              && key.accepts(item.substring(0, equals), walk)
              && value.accepts(item.substring(equals + 1), walk)) {
            return !negated;
          }
        }
        return negated;
      }
    }
    List<Item> items = new ArrayList<>();
    do {
      items.add(new Item(value(KEY, "a key, as in {Tense:Past}"), colon(), value(WORD, "a value")));
    } while (take(";"));
    expect("}", "';' or '}'");
    return (walk, node) -> {
      String own = Objects.requireNonNull(column.of(walk.nodes, node));
      return items.stream().allMatch(item -> item.holds(own, walk));
    };
  }

  /** Returns whether it is {@code !:}. */
  private boolean colon() {
    boolean negated = take("!");
    expect(":", "':' and a value");
    return negated;
  }

  private Value value(Pattern plain, String wanted) {
    int start = skip();
    if (!take("/")) {
      String word = require(plain, wanted);
      String literal = word.matches("(?s)\".+\"") ? word.substring(1, word.length() - 1) : word;
      boolean isAny = word.equals("__") || (word.equals("%") && plain.equals(LABEL));
      return isAny ? Value.ANY : (value, _) -> value.equals(literal);
    }
    while (at < text.length() && text.charAt(at) != '/') {
      at += text.charAt(at) == '\\' ? 2 : 1;
    }
    if (at >= text.length()) {
      throw fault(start, "this regular expression has no closing slash");
    }
    try {
      return Regex.of(text.substring(start + 1, at++));
    } catch (IllegalArgumentException e) {
      throw fault(start + 1, "this regular expression is bad: " + e.getMessage());
    } catch (StackOverflowError _) {
      throw fault(start + 1, "this regular expression is nested too deeply");
    }
  }

  private Query relations() {
    Query any = all();
    while (take("|")) {
      any = new Query.Either(any, all());
    }
    return any;
  }

  private Query all() {
    Query all = relation();
    while (take("&") || startsRelation()) {
      all = new Query.Both(all, relation());
    }
    return all;
  }

  private boolean startsRelation() {
    return skip() < text.length() && "!?[<>=.-$@0123456789".indexOf(text.charAt(at)) >= 0;
  }

  private Query relation() {
    count();
    if (take("!")) {
      negations++;
      Query inner = relation();
      negations--;
      return new Query.Not(inner);
    }
    if (take("?")) {
      boolean isGroup = text.startsWith("[", skip());
      return new Query.Maybe(relation(), isGroup);
    }
    if (take("[")) {
      Query group = relations();
      expect("]", "a relation, '|' or ']'");
      return group;
    }
    return link();
  }

  private Query link() {
    int start = skip();
    Matcher depth = find(DEPTH);
    String symbol = require(SYMBOL, "a relation, such as >nsubj, <obj, >> or .");
    boolean isChain = symbol.equals(">>") || symbol.equals("<<");
    boolean hasArcs = symbol.startsWith(">") || symbol.startsWith("<");
    int shortest = depth == null ? 1 : Integer.parseInt(depth.group(1));
    int longest =
        depth == null
            ? Integer.MAX_VALUE
            : Integer.parseInt(Objects.requireNonNullElse(depth.group(2), depth.group(1)));
    if ((depth != null && !isChain) || shortest > longest) {
      throw fault(start, "a range goes from the lower number to the higher, before >> or <<");
    }
    Value label = Value.ANY;
    if (skip() < text.length() && "{([!=~".indexOf(text.charAt(at)) < 0) {
      if (!hasArcs) {
        throw fault(at, "expected a node, since '" + symbol + "' takes no label");
      }
      label = value(LABEL, "a label or a node");
    }
    // So CoreNLP 4.5 behaves, though its manual gives the two signs the other way round.
    boolean isSameArc = take("=");
    boolean isNamed = isSameArc || take("~");
    if (isNamed && (isChain || !hasArcs)) {
      throw fault(at - 1, "only a relation of one arc can have a name");
    }
    int slot = isNamed ? slot(arcNames, nodeNames) : Link.UNNAMED;
    return new Link(relation(symbol, shortest, longest), label, slot, isSameArc, node());
  }

  private static Relation relation(String symbol, int shortest, int longest) {
    boolean down = symbol.startsWith(">");
    return switch (symbol) {
      case ">", "<" -> Relation.arc(down, _ -> true);
      case ">++", "<++" -> Relation.arc(down, offset -> offset > 0);
      case ">--", "<--" -> Relation.arc(down, offset -> offset < 0);
      case ">>", "<<" -> Relation.chain(down, shortest, longest);
      case "<>" -> Relation.eitherArc();
      case "." -> Relation.order(offset -> offset == 1);
      case "-" -> Relation.order(offset -> offset == -1);
      case ".." -> Relation.order(offset -> offset > 0);
      case "--" -> Relation.order(offset -> offset < 0);
      case "$+" -> Relation.sibling(offset -> offset == 1);
      case "$-" -> Relation.sibling(offset -> offset == -1);
      case "$++" -> Relation.sibling(offset -> offset > 0);
      case "$--" -> Relation.sibling(offset -> offset < 0);
      default -> Relation.same();
    };
  }

  private int slot(Map<String, Integer> names, Map<String, Integer> others) {
    int start = skip();
    String name = require(NAME, "a name");
    if (others.containsKey(name)) {
      throw fault(start, "a node and a relation have this name. Rename one");
    }
    if (negations > 0 && !names.containsKey(name)) {
      throw fault(start, "what is negated is never found, so it cannot have a new name");
    }
    return names.computeIfAbsent(name, _ -> slots++);
  }

  /** An accent is the same whether it is typed or stored as a character of its own. */
  private static String composed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= FIRST_COMBINING) {
        return Normalizer.normalize(text, Normalizer.Form.NFC);
      }
    }
    return text;
  }

  private void count() {
    if (++parts > MOST_PARTS) {
      throw fault(skip(), "the pattern is over the limit of 300 nodes, relations and brackets");
    }
  }

  private int skip() {
    while (at < text.length() && isSpace(text.charAt(at))) {
      at++;
    }
    return at;
  }

  private static boolean isSpace(char c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c);
  }

  private boolean take(String token) {
    boolean found = text.startsWith(token, skip());
    at += found ? token.length() : 0;
    return found;
  }

  private void expect(String token, String wanted) {
    if (!take(token)) {
      throw fault(at, "expected " + wanted);
    }
  }

  private @Nullable Matcher find(Pattern token) {
    Matcher matcher = token.matcher(text).region(skip(), text.length());
    if (!matcher.lookingAt()) {
      return null;
    }
    at = matcher.end();
    return matcher;
  }

  private String require(Pattern token, String wanted) {
    Matcher found = find(token);
    if (found == null) {
      throw fault(at, "expected " + wanted);
    }
    return found.group();
  }

  private InvalidInputException fault(int place, String problem) {
    String line = text.replaceAll("\\s", " ");
    String before = Glyphs.visible(line.substring(Math.max(0, place - SHOWN_CHARS), place));
    String rest = line.substring(place, Math.min(line.length(), place + SHOWN_CHARS));
    return new InvalidInputException(
        "The pattern is bad at character %d: %s.\n  %s%s\n  %s^"
            .formatted(
                place + 1,
                problem,
                before,
                Glyphs.visible(rest),
                " ".repeat(Glyphs.width(before))));
  }
}
