package dev.stemma.parser.internal.output;

import dev.stemma.parser.DocumentHeader;
import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Span;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.io.Column;
import dev.stemma.parser.internal.segment.Misc;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Writes a word a row, with its sentence and its document. A column with no value is empty. */
public final class CsvFormat implements Format {
  private static final List<String> COLUMNS =
      List.of(
          "doc_id sent_id lang sentence id form lemma upos xpos feats head deprel deps misc start end"
              .split(" ", -1));

  private final CsvTable table;
  private DocumentHeader document = DocumentHeader.NONE;

  public CsvFormat(Consumer<String> out) {
    this.table = new CsvTable(out, COLUMNS);
  }

  @Override
  public void write(Sentence sentence) {
    prepare(sentence).run();
  }

  @Override
  public Runnable prepare(Sentence sentence) {
    String shared =
        CsvTable.laterCells(
            List.of(
                sentence.comment("sent_id").orElse(""),
                sentence.comment("lang").orElse(""),
                sentence.text()));
    List<String> rows = new ArrayList<>();
    for (SurfaceToken token : SurfaceToken.of(sentence)) {
      Optional<Span> span = Misc.span(token.misc());
      for (Word word : token.words()) {
        List<String> cells = new ArrayList<>();
        Word shown = word.withoutMisc("TokenRange");
        for (Column column : Column.values()) {
          String value = column.of(shown);
          boolean isWord = column == Column.FORM || column == Column.LEMMA;
          cells.add(value.equals("_") && !(isWord && word.form().equals("_")) ? "" : value);
        }
        cells.add(span.map(at -> Long.toString(at.start())).orElse(""));
        cells.add(span.map(at -> Long.toString(at.end())).orElse(""));
        rows.add(CsvTable.laterCells(cells));
      }
    }
    return () -> {
      document = document.at(sentence);
      table.writeRows(CsvTable.firstCell(document.id()) + shared, rows, document.meta());
    };
  }

  /** A row with no word, and with the reason in a column of its own. */
  @Override
  public void write(Rejected refused) {
    if (!refused.continuation()) {
      table.write(Collections.nCopies(COLUMNS.size(), ""), Map.of("error", refused.message()));
    }
  }

  @Override
  public void flush() {
    table.flush();
  }

  @Override
  public void end() {
    table.end();
  }
}
