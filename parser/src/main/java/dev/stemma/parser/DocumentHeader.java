package dev.stemma.parser;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a document's first sentence says of it, in {@code # newdoc id = ID} and {@code # meta::NAME
 * = value}. To know each sentence's document, pass them all through {@link #at}.
 *
 * {@snippet :
 * DocumentHeader document = DocumentHeader.NONE;
 * for (Sentence sentence : sentences) {
 *   document = document.at(sentence);
 * }
 * }
 *
 * @param id empty if it has none
 * @param meta in order. For a row of a table, these are its other cells
 */
public record DocumentHeader(String id, Map<String, String> meta) {
  /** That of sentences before any document. */
  public static final DocumentHeader NONE = new DocumentHeader("", Map.of());

  private static final Pattern NEW = Pattern.compile("(?s)#\\s*newdoc(?:\\s+id\\s*=(.*)|\\s*)");
  private static final Pattern META = Pattern.compile("(?s)#\\s*meta::([^=]*)=(.*)");
  private static final Pattern LINE_BREAK = Pattern.compile("\\R");

  /** Copies the map. */
  public DocumentHeader {
    meta = Collections.unmodifiableMap(new LinkedHashMap<>(meta));
  }

  /** Whether a document starts at this sentence. */
  public static boolean isIn(Sentence sentence) {
    for (String comment : sentence.comments()) {
      if (comment.contains("newdoc") && NEW.matcher(comment).matches()) {
        return true;
      }
    }
    return false;
  }

  /** Returns the header of the document that starts at the next sentence, or else this one. */
  public DocumentHeader at(Sentence next) {
    if (!isIn(next)) {
      return this;
    }
    String named = "";
    Map<String, String> values = new LinkedHashMap<>();
    for (String comment : next.comments()) {
      Matcher start = NEW.matcher(comment);
      Matcher value = META.matcher(comment);
      if (start.matches() && start.group(1) != null) {
        named = start.group(1).strip();
      } else if (value.matches()) {
        values.put(value.group(1).strip(), value.group(2).strip());
      }
    }
    return new DocumentHeader(named, values);
  }

  /** Returns the sentence as the first of this document. Line breaks in values become spaces. */
  public Sentence startAt(Sentence sentence) {
    if (isIn(sentence)) {
      return sentence;
    }
    List<String> comments = new ArrayList<>();
    comments.add(id.isEmpty() ? "# newdoc" : comment("newdoc id", id));
    meta.forEach((name, value) -> comments.add(comment("meta::" + name.replace('=', '_'), value)));
    comments.addAll(sentence.comments());
    return new Sentence(
        comments, sentence.words(), sentence.multiwordTokens(), sentence.emptyNodes());
  }

  private static String comment(String key, String value) {
    return LINE_BREAK.matcher("# " + key + " = " + value.strip()).replaceAll(" ").strip();
  }
}
