package dev.stemma.parser;

import dev.stemma.parser.internal.io.ConlluFormat;
import dev.stemma.parser.internal.output.CsvFormat;
import dev.stemma.parser.internal.output.Format;
import dev.stemma.parser.internal.output.JsonFormat;
import dev.stemma.parser.internal.output.SvgFormat;
import dev.stemma.parser.internal.output.TreeFormat;
import java.util.List;
import java.util.function.Consumer;

/** The formats that sentences are written in, all in UTF-8 with LF. */
public enum OutputFormat {
  /** CoNLL-U, or CoNLL-U Plus if the first sentence was read from that. */
  CONLLU,
  /** One object a line for each sentence. */
  JSON,
  /** A drawing for the terminal. */
  TREE,
  /** One drawing of all the sentences, which is held in memory until the last. */
  SVG,
  /** A table with a row for each word, as {@link TableWriter} writes it. */
  CSV;

  /** Returns the text of a file of these sentences. */
  public String format(List<? extends Entry> entries) {
    StringBuilder text = new StringBuilder();
    Format format = into(text::append);
    entries.forEach(format::write);
    format.end();
    return text.toString();
  }

  Format into(Consumer<String> out) {
    return switch (this) {
      case CONLLU -> new ConlluFormat(out);
      case JSON -> new JsonFormat(out);
      case TREE -> new TreeFormat(out);
      case CSV -> new CsvFormat(out);
      case SVG -> new SvgFormat(out);
    };
  }
}
