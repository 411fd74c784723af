package dev.stemma.parser.search;

import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.segment.Misc;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Something that a pattern can ask of a node, under Semgrex's names and those of CoNLL-U. */
interface Attribute {
  String NAMES =
      "word, lemma, upos, xpos, deprel, idx, ner, after, feats, misc, or a feature such as Tense";

  /** Returns null if the node has no such value. */
  @Nullable String of(Nodes nodes, int node);

  static Optional<Attribute> named(String name) {
    return Optional.ofNullable(
        switch (name) {
          case "word", "form", "text", "value" -> (nodes, node) -> nodes.word(node).form();
          case "lemma" -> (nodes, node) -> nodes.word(node).lemma();
          case "upos", "cpos" -> (nodes, node) -> nodes.word(node).upos();
          case "xpos" -> (nodes, node) -> nodes.word(node).xpos();
          case "pos", "tag" -> (nodes, node) -> tag(nodes.word(node));
          case "deprel" -> (nodes, node) -> nodes.word(node).relation();
          case "idx" -> (nodes, node) -> Integer.toString(nodes.position(node));
          case "id" -> Nodes::id;
          case "ner" -> (nodes, node) -> entity(nodes.word(node));
          case "after" -> (nodes, node) -> hasSpaceAfter(nodes, node) ? " " : "";
          case "feats", "morphofeatures" -> (nodes, node) -> nodes.word(node).features();
          case "misc" -> (nodes, node) -> nodes.word(node).misc();
          default ->
              Character.isUpperCase(name.charAt(0))
                  ? (nodes, node) -> feature(nodes.word(node), name)
                  : null;
        });
  }

  /** The value of a key in a column such as {@code Case=Nom|Number=Sing}. */
  static @Nullable String item(String column, String key) {
    for (int start = 0; start < column.length(); ) {
      int bar = column.indexOf('|', start);
      int end = bar < 0 ? column.length() : bar;
      if (column.startsWith(key, start) && column.startsWith("=", start + key.length())) {
        return column.substring(Math.min(end, start + key.length() + 1), end);
      }
      start = end + 1;
    }
    return null;
  }

  private static String tag(Word word) {
    return word.xpos().equals("_") ? word.upos() : word.xpos();
  }

  private static @Nullable String feature(Word word, String name) {
    String value = item(word.features(), name);
    return value == null ? item(word.misc(), name) : value;
  }

  /** The type alone: {@code NER=B-PER} is {@code PER}. */
  private static @Nullable String entity(Word word) {
    String tag = item(word.misc(), "NER");
    return tag != null && tag.startsWith("-", 1) ? tag.substring(2) : tag;
  }

  private static boolean hasSpaceAfter(Nodes nodes, int node) {
    for (MultiwordToken token : nodes.sentence.multiwordTokens()) {
      if (token.first() <= node && node <= token.last()) {
        return node == token.last() && Misc.hasSpaceAfter(token.misc());
      }
    }
    return Misc.hasSpaceAfter(nodes.word(node).misc());
  }
}
