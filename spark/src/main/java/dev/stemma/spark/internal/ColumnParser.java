package dev.stemma.spark.internal;

import dev.stemma.parser.Entry;
import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.Parser;
import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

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
    Parser parser = ExecutorParser.of(spec);
    Stream<Row> input =
        StreamSupport.stream(Spliterators.spliteratorUnknownSize(rows, Spliterator.ORDERED), false);
    return KeyedEntry.parse(parser, input.flatMap(row -> items(row, parser)))
        .map(SentenceRows::rowWithError)
        .iterator();
  }

  private Stream<KeyedEntry> items(Row row, Parser parser) {
    List<?> origin =
        IntStream.range(0, row.size()).filter(i -> i != index).mapToObj(row::get).toList();
    AtomicLong position = new AtomicLong();
    return entries(row, parser)
        .filter(entry -> !(entry instanceof Rejected part && part.continuation()))
        .map(entry -> new KeyedEntry(origin, position.incrementAndGet(), entry));
  }

  private Stream<Entry> entries(Row row, Parser parser) {
    if (row.isNullAt(index)) {
      return Stream.of(rejected("the value is null."));
    }
    if (content == Content.TOKENS) {
      return Stream.of(tokens(row.getList(index)));
    }
    InputFormat format = content == Content.TEXT ? InputFormat.TEXT : InputFormat.CONLLU;
    return parser.split(Input.ofText(row.getString(index), column).withFormat(format));
  }

  private Entry tokens(List<String> forms) {
    if (forms.size() > Parser.MAX_WORDS) {
      return rejected(
          "the sentence is over the limit of 2,000 words. Split it into shorter sentences.");
    }
    if (forms.stream().anyMatch(Objects::isNull)) {
      return rejected("a word is null. Remove it.");
    }
    try {
      return Sentence.of(forms);
    } catch (InvalidInputException e) {
      return rejected(String.valueOf(e.getMessage()));
    }
  }

  private Entry rejected(String problem) {
    return new Rejected(column + ": " + problem, "", false);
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
