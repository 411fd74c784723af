package dev.stemma.parser.internal.output;

import dev.stemma.parser.internal.io.ConlluWriter;
import dev.stemma.parser.internal.io.SentenceWriter;
import java.io.OutputStream;

/** The formats that parses are written in. */
public enum OutputFormat {
  CONLLU,
  JSON,
  TREE,
  SVG;

  public SentenceWriter writer(OutputStream out) {
    return switch (this) {
      case CONLLU -> new ConlluWriter(out);
      case JSON -> new JsonWriter(out);
      case TREE -> new TreeWriter(out);
      case SVG -> new SvgWriter(out);
    };
  }
}
