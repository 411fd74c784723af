package dev.stemma.parser.internal.io;

import static dev.stemma.parser.internal.io.Row.ABSENT;

import dev.stemma.parser.EmptyNode;
import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;

/** Writes CoNLL-U as UTF-8 with LF. The caller flushes it, and closes the stream. */
public final class ConlluWriter implements SentenceWriter {
  private final Writer out;

  public ConlluWriter(OutputStream out) {
    this.out = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8), 1 << 16);
  }

  /** Returns the lines of a sentence, with the blank line that ends it. */
  public static String format(Sentence sentence) {
    StringBuilder text = new StringBuilder();
    sentence.comments().forEach(comment -> text.append(comment).append('\n'));
    Deque<MultiwordToken> ranges = new ArrayDeque<>(sentence.multiwordTokens());
    Deque<EmptyNode> nodes = new ArrayDeque<>(sentence.emptyNodes());
    for (Word word : sentence.words()) {
      while (!nodes.isEmpty() && nodes.getFirst().after() < word.id()) {
        append(nodes.removeFirst(), text);
      }
      if (!ranges.isEmpty() && ranges.getFirst().first() == word.id()) {
        append(ranges.removeFirst(), text);
      }
      append(word, text);
    }
    nodes.forEach(node -> append(node, text));
    return text.append('\n').toString();
  }

  @Override
  public void write(Sentence sentence) {
    writeText(format(sentence));
  }

  @Override
  public void write(Entry.Refused refused) {
    writeText(refused.text());
  }

  @Override
  public void flush() {
    try {
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String errorComment(String message) {
    return "# error = " + message.replaceAll("\\R", " ") + "\n";
  }

  private void writeText(String text) {
    try {
      out.write(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void append(Word word, StringBuilder text) {
    String head = word.head() == Word.NO_HEAD ? ABSENT : Integer.toString(word.head());
    appendRow(
        text,
        Integer.toString(word.id()),
        word.form(),
        word.lemma(),
        word.upos(),
        word.xpos(),
        word.features(),
        head,
        word.relation(),
        word.dependencies(),
        word.misc());
  }

  private static void append(MultiwordToken token, StringBuilder text) {
    appendRow(
        text,
        token.first() + "-" + token.last(),
        token.form(),
        ABSENT,
        ABSENT,
        ABSENT,
        token.features(),
        ABSENT,
        ABSENT,
        ABSENT,
        token.misc());
  }

  private static void append(EmptyNode node, StringBuilder text) {
    appendRow(
        text,
        node.after() + "." + node.index(),
        node.form(),
        node.lemma(),
        node.upos(),
        node.xpos(),
        node.features(),
        ABSENT,
        ABSENT,
        node.dependencies(),
        node.misc());
  }

  private static void appendRow(StringBuilder text, String... columns) {
    text.append(String.join("\t", columns)).append('\n');
  }
}
