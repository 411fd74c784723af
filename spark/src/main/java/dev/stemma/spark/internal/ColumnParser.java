package dev.stemma.spark.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.Entry;
import dev.stemma.parser.internal.io.InputFormat;
import dev.stemma.parser.internal.io.Limits;
import dev.stemma.parser.internal.io.Reading;
import dev.stemma.parser.internal.io.SentenceReader;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Turns a partition's rows into the rows of their sentences. */
public record ColumnParser(ParserSpec spec, String column, int index, Content content)
    implements MapPartitionsFunction<Row, Row> {
  /** What the column holds. */
  public enum Content {
    TEXT,
    TOKENS,
    CONLLU
  }

  public static Dataset<Row> parse(
      ParserSpec spec, Dataset<?> rows, String column, Content content) {
    List<String> names = List.of(rows.columns());
    int index = names.indexOf(column);
    if (index < 0) {
      throw new InvalidInputException(
          "There is no column '%s'. Choose from %s.".formatted(column, String.join(", ", names)));
    }
    List<StructField> kept = new ArrayList<>(List.of(rows.schema().fields()));
    requireType(kept.remove(index), content);
    kept.forEach(ColumnParser::requireFreeName);
    if (content == Content.TEXT && !spec.splitsText()) {
      throw new InvalidInputException(
          "The model cannot split raw text. Train it with the task 'segment', or use parseTokens.");
    }
    StructType schema =
        SentenceRows.schemaWithError(new StructType(kept.toArray(StructField[]::new)));
    return rows.toDF()
        .mapPartitions(new ColumnParser(spec, column, index, content), Encoders.row(schema));
  }

  @Override
  public Iterator<Row> call(Iterator<Row> rows) {
    ExecutorParser parser = ExecutorParser.of(spec);
    ParsedItems.Source source =
        items -> {
          if (!rows.hasNext()) {
            return false;
          }
          read(rows.next(), parser.segmenter(), items);
          return true;
        };
    return new ParsedItems<>(parser, source, SentenceRows::rowWithError);
  }

  private void read(Row row, @Nullable Segmenter segmenter, Consumer<Item> items) {
    List<?> origin =
        IntStream.range(0, row.size()).filter(i -> i != index).mapToObj(row::get).toList();
    if (row.isNullAt(index)) {
      items.accept(Item.refused(origin, 1, column + ": the value is null."));
    } else if (content == Content.TOKENS) {
      items.accept(tokens(origin, row.getList(index)));
    } else {
      sentences(origin, row.getString(index), segmenter, items);
    }
  }

  private Item tokens(List<?> origin, List<String> forms) {
    if (forms.size() > Limits.SENTENCE_WORDS) {
      return Item.refused(origin, 1, column + ": " + Limits.TOO_MANY_WORDS);
    }
    if (forms.stream().anyMatch(Objects::isNull)) {
      return Item.refused(origin, 1, column + ": a word is null. Remove it.");
    }
    try {
      return Item.of(origin, 1, Sentence.of(forms));
    } catch (InvalidInputException e) {
      return Item.refused(origin, 1, column + ": " + e.getMessage());
    }
  }

  private void sentences(
      List<?> origin, String text, @Nullable Segmenter segmenter, Consumer<Item> items) {
    InputFormat format = content == Content.TEXT ? InputFormat.TEXT : InputFormat.CONLLU;
    long position = 0;
    try (SentenceReader reader =
        SentenceReader.of(text, column, new Reading(format, null, true), segmenter)) {
      for (Entry entry = reader.next(); entry != null; entry = reader.next()) {
        if (!(entry instanceof Entry.Refused refused)) {
          items.accept(Item.of(origin, ++position, entry.sentence()));
        } else if (!refused.continuation()) {
          items.accept(Item.refused(origin, ++position, refused.message()));
        }
      }
    }
  }

  private static void requireType(StructField field, Content content) {
    DataType type = field.dataType();
    boolean fits =
        content == Content.TOKENS
            ? type instanceof ArrayType array && array.elementType() instanceof StringType
            : type instanceof StringType;
    if (!fits) {
      throw new InvalidInputException(
          "The column '%s' is of type %s. Give one of type %s."
              .formatted(
                  field.name(),
                  type.simpleString(),
                  content == Content.TOKENS ? "array<string>" : "string"));
    }
  }

  private static void requireFreeName(StructField kept) {
    if (Stream.of(SentenceRows.schemaWithError(new StructType()).fieldNames())
        .anyMatch(kept.name()::equalsIgnoreCase)) {
      throw new InvalidInputException(
          "The parser adds a column '%s', and there is one already. Rename it or drop it."
              .formatted(kept.name()));
    }
  }
}
