package dev.stemma.parser.internal.io;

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
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes CoNLL-U as UTF-8 with LF. The caller flushes it, and closes the stream. */
public final class ConlluWriter implements SentenceWriter {
  private final Writer out;

  /** The first sentence settles it, since a file has one header. */
  private @Nullable Layout layout;

  public ConlluWriter(OutputStream out) {
    this.out = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8), 1 << 16);
  }

  /** Returns the lines of a sentence, with the blank line that ends it. */
  public static String format(Sentence sentence) {
    StringBuilder text = new StringBuilder();
    write(sentence, text::append);
    return text.toString();
  }

  /** As {@link #format}, bit by bit. */
  public static void write(Sentence sentence, Consumer<String> out) {
    new Lines(Layout.STANDARD, out).write(sentence, true);
  }

  /** Hands over a sentence bit by bit, as one may be large. */
  private record Lines(Layout layout, Consumer<String> out) {
    void write(Sentence sentence, boolean withHeader) {
      for (String comment : sentence.comments()) {
        if (!Layout.isHeader(comment) || (withHeader && comment.equals(layout.header()))) {
          out.accept(comment);
          out.accept("\n");
        }
      }
      Deque<MultiwordToken> ranges = new ArrayDeque<>(sentence.multiwordTokens());
      Deque<EmptyNode> nodes = new ArrayDeque<>(sentence.emptyNodes());
      for (Word word : sentence.words()) {
        while (!nodes.isEmpty() && nodes.getFirst().after() < word.id()) {
          write(nodes.removeFirst());
        }
        if (!ranges.isEmpty() && ranges.getFirst().first() == word.id()) {
          MultiwordToken range = ranges.removeFirst();
          row(
              range.first() + "-" + range.last(),
              range.form(),
              "_\t_\t_",
              range.features(),
              "_\t_\t_",
              range.misc());
        }
        row(Stream.of(Column.values()).map(column -> column.of(word)).toArray(String[]::new));
      }
      nodes.forEach(this::write);
      out.accept("\n");
    }

    private void write(EmptyNode n) {
      row(
          n.after() + "." + n.index(),
          n.form(),
          n.lemma(),
          n.upos(),
          n.xpos(),
          n.features(),
          "_\t_",
          n.dependencies(),
          n.misc());
    }

    private void row(String... cells) {
      cells[cells.length - 1] = layout.miscAndExtras(cells[cells.length - 1]);
      out.accept(String.join("\t", cells));
      out.accept("\n");
    }
  }

  @Override
  public void write(Sentence sentence) {
    boolean first = layout == null;
    if (layout == null) {
      layout =
          sentence.comments().stream()
              .filter(Layout::isHeader)
              .findFirst()
              .flatMap(Layout::of)
              .orElse(Layout.STANDARD);
    }
    new Lines(layout, this::writeText).write(sentence, first || layout.extras().isEmpty());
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
}
