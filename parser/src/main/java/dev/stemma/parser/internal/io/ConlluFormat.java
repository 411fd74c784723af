package dev.stemma.parser.internal.io;

import dev.stemma.parser.EmptyNode;
import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.output.Format;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes CoNLL-U, or CoNLL-U Plus if the first sentence has its header. */
public final class ConlluFormat implements Format {
  private static final Column[] COLUMNS = Column.values();

  private final Consumer<String> out;

  /** The first sentence settles it, since a file has one header. */
  private @Nullable Layout layout;

  public ConlluFormat(Consumer<String> out) {
    this.out = out;
  }

  /** Writes a sentence in the ten columns, whatever it was read from. */
  public static void writePlain(Sentence sentence, Consumer<String> out) {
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
        String[] cells = new String[COLUMNS.length];
        Arrays.setAll(cells, column -> COLUMNS[column].of(word));
        row(cells);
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
    new Lines(layout, out).write(sentence, first || layout.extras().isEmpty());
  }

  @Override
  public Runnable prepare(Sentence sentence) {
    String plain = sentence.toConllu();
    return () -> {
      if (layout != null && layout.equals(Layout.STANDARD)) {
        out.accept(plain);
      } else {
        write(sentence);
      }
    };
  }

  @Override
  public void write(Rejected rejected) {
    out.accept(rejected.toConllu());
  }
}
