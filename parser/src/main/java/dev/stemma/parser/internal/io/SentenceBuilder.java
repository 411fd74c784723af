package dev.stemma.parser.internal.io;

import static dev.stemma.parser.internal.io.Column.DEPREL;
import static dev.stemma.parser.internal.io.Column.DEPS;
import static dev.stemma.parser.internal.io.Column.FEATS;
import static dev.stemma.parser.internal.io.Column.FORM;
import static dev.stemma.parser.internal.io.Column.HEAD;
import static dev.stemma.parser.internal.io.Column.ID;
import static dev.stemma.parser.internal.io.Column.LEMMA;
import static dev.stemma.parser.internal.io.Column.MISC;
import static dev.stemma.parser.internal.io.Column.UPOS;
import static dev.stemma.parser.internal.io.Column.XPOS;

import dev.stemma.parser.EmptyNode;
import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds one sentence from its CoNLL-U lines, refusing the first that is out of place. */
final class SentenceBuilder {
  private final long firstLine;
  private final List<String> comments = new ArrayList<>();
  private final List<Word> words = new ArrayList<>();
  private final List<MultiwordToken> ranges = new ArrayList<>();
  private final List<EmptyNode> emptyNodes = new ArrayList<>();
  private final IntArrayList wordOffsets = new IntArrayList();
  private int emptyNodesSinceWord;
  private long lastRangeLine;
  private int chars;
  private boolean hasRows;

  SentenceBuilder(long firstLine) {
    this.firstLine = firstLine;
  }

  boolean hasWords() {
    return !words.isEmpty();
  }

  void add(Line line, Layout layout) throws MalformedLineException {
    String fault = line.fault();
    if (fault != null) {
      throw new MalformedLineException(line.number(), fault);
    }
    chars += line.text().length();
    if (chars > Limits.SENTENCE_CHARS || line.number() - firstLine >= Limits.SENTENCE_LINES) {
      throw new MalformedLineException(line.number(), Limits.SENTENCE_TOO_LARGE);
    }
    String text = withoutTrailingSpace(line.text());
    if (layout.isComment(text)) {
      addComment(line.number(), text);
      return;
    }
    hasRows = true;
    Row row = layout.row(line.number(), text, words.size() + 1);
    String id = row.get(ID);
    if (id.indexOf('-') > 0) {
      addRange(row);
      lastRangeLine = line.number();
    } else if (id.indexOf('.') > 0) {
      addEmptyNode(row);
    } else {
      addWord(row);
      wordOffsets.add((int) (line.number() - firstLine));
    }
  }

  /** A header that is still to be handed on becomes the first comment. */
  Item.Found build(String file, @Nullable String header) throws MalformedLineException {
    if (header != null) {
      comments.addFirst(header);
    }
    if (lastInRange() > words.size()) {
      throw new MalformedLineException(
          lastRangeLine,
          "the range ends at word %d, but the sentence has %d. Correct the range."
              .formatted(lastInRange(), words.size()));
    }
    if (words.isEmpty()) {
      throw new MalformedLineException(
          firstLine,
          "the sentence has no words. Put comments directly above a sentence's words, or remove them.");
    }
    return new Item.Found(
        new Sentence(comments, words, ranges, emptyNodes),
        new Place(file, firstLine, wordOffsets.toIntArray()));
  }

  private void addComment(long line, String text) throws MalformedLineException {
    if (hasRows) {
      throw new MalformedLineException(
          line,
          "a comment stands among the words. Move it above them, or end the sentence with a blank line.");
    }
    comments.add(text);
  }

  private void addWord(Row row) throws MalformedLineException {
    int id = words.size() + 1;
    if (Row.number(row.get(ID)) != id) {
      throw row.refusal(
          "expected ID %d but found %s. Number each sentence's words from 1, and put a blank line between sentences."
              .formatted(id, Row.quote(row.get(ID))));
    }
    if (id > Limits.SENTENCE_WORDS) {
      throw row.refusal(Limits.TOO_MANY_WORDS);
    }
    words.add(
        new Word(
            id,
            row.get(FORM),
            row.get(LEMMA),
            row.get(UPOS),
            row.get(XPOS),
            row.get(FEATS),
            row.head(),
            row.get(DEPREL),
            row.get(DEPS),
            row.get(MISC)));
    emptyNodesSinceWord = 0;
  }

  private void addRange(Row row) throws MalformedLineException {
    String id = row.get(ID);
    int dash = id.indexOf('-');
    int first = Row.number(id.substring(0, dash));
    int last = Row.number(id.substring(dash + 1));
    if (first != words.size() + 1 || last < first) {
      throw row.refusal(
          "expected a range from word %d on but found %s. Write first-last, directly above the first word."
              .formatted(words.size() + 1, Row.quote(id)));
    }
    if (first <= lastInRange()) {
      throw row.refusal("range " + id + " overlaps the one before. Put each word in one at most.");
    }
    row.requireAbsent("a multiword token", LEMMA, UPOS, XPOS, HEAD, DEPREL, DEPS);
    ranges.add(new MultiwordToken(first, last, row.get(FORM), row.get(FEATS), row.get(MISC)));
  }

  private void addEmptyNode(Row row) throws MalformedLineException {
    int after = words.size();
    int index = ++emptyNodesSinceWord;
    if (!row.get(ID).equals(after + "." + index)) {
      throw row.refusal(
          "expected empty node %d.%d but found %s. Number those after word n as n.1, n.2 and so on."
              .formatted(after, index, Row.quote(row.get(ID))));
    }
    if (!ranges.isEmpty() && ranges.getLast().first() > after) {
      throw row.refusal(
          "an empty node parts a range from its first word. Move it above the range.");
    }
    row.requireAbsent("an empty node", HEAD, DEPREL);
    emptyNodes.add(
        new EmptyNode(
            after,
            index,
            row.get(FORM),
            row.get(LEMMA),
            row.get(UPOS),
            row.get(XPOS),
            row.get(FEATS),
            row.get(DEPS),
            row.get(MISC)));
  }

  private int lastInRange() {
    return ranges.isEmpty() ? 0 : ranges.getLast().last();
  }

  /** Only spaces and tabs go: other white space may be the last character of a text or a gloss. */
  private static String withoutTrailingSpace(String text) {
    int end = text.length();
    while (end > 0 && (text.charAt(end - 1) == ' ' || text.charAt(end - 1) == '\t')) {
      end--;
    }
    return text.substring(0, end);
  }
}
