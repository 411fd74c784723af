package dev.stemma.spark;

import dev.stemma.parser.SavedModel;
import dev.stemma.spark.internal.ColumnParser;
import dev.stemma.spark.internal.ColumnParser.Content;
import dev.stemma.spark.internal.DeviceChoice;
import dev.stemma.spark.internal.ParserSpec;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.InvalidInputException;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Parses a column of a {@link Dataset}. Each executor loads the model once, and its tasks share it.
 *
 * {@snippet :
 * Dataset<Row> sentences = SparkParser.english(spark).parseText(articles, "body");
 * }
 *
 * <p>A result has a row for each sentence. The parsed column is dropped, the others are kept, and
 * these are added:
 *
 * <ul>
 *   <li>{@code position}: the sentence's place among those of its input row, from 1
 *   <li>{@code sent_id} and {@code text}: those comments, where it has them
 *   <li>{@code words}: an array of structs with the fields of {@link dev.stemma.parser.Word}; an
 *       absent head is null
 *   <li>{@code conllu}: the whole sentence, with multiword tokens and empty nodes
 *   <li>{@code error}: null, or why a sentence or a null value was refused. Of the other added
 *       columns, only {@code position} then has a value
 * </ul>
 *
 * <p>Each action on a result parses anew, unless the result is persisted. A method throws {@link
 * InvalidInputException} if the column is missing or of another type, or if a kept column has the
 * name of an added one.
 */
public final class SparkParser {
  private final ParserSpec spec;

  private SparkParser(ParserSpec spec) {
    this.spec = spec;
  }

  /**
   * Uses the bundled English model, on each executor's fastest device and with as many threads as
   * the executor has cores. The executors need the artifact {@code stemma-english} too.
   *
   * @throws InvalidInputException if that artifact is not on the driver's class path
   */
  public static SparkParser english(SparkSession spark) {
    return new SparkParser(
        ParserSpec.of(spark, SavedModel.english(), DeviceChoice.defaults(spark)));
  }

  /**
   * As {@link #english(SparkSession)}, with these options on every executor. Set their threads,
   * which are otherwise the driver's cores.
   */
  public static SparkParser english(SparkSession spark, DeviceOptions options) {
    return new SparkParser(ParserSpec.of(spark, SavedModel.english(), DeviceChoice.of(options)));
  }

  /**
   * As {@link #english(SparkSession)}, but text in other languages goes to the model of the
   * artifact {@code stemma-multilingual}, paragraph by paragraph.
   */
  public static SparkParser automatic(SparkSession spark) {
    return new SparkParser(
        ParserSpec.of(spark, SavedModel.automatic(), DeviceChoice.defaults(spark)));
  }

  /**
   * Uses any model, such as {@link SavedModel#multilingual()} or a {@link SavedModel#fast()} one,
   * with these options on every executor.
   */
  public static SparkParser load(SparkSession spark, SavedModel model, DeviceOptions options) {
    return new SparkParser(ParserSpec.of(spark, model, DeviceChoice.of(options)));
  }

  /**
   * As {@link #english(SparkSession)}, for a model's folder on the driver. It is sent to the
   * executors.
   *
   * @throws InvalidInputException if the folder is missing, damaged or from a newer release
   */
  public static SparkParser load(SparkSession spark, Path folder) {
    return new SparkParser(
        ParserSpec.of(spark, SavedModel.at(folder), DeviceChoice.defaults(spark)));
  }

  /**
   * As {@link #load(SparkSession, Path)}, with these options on every executor. Set their threads,
   * which are otherwise the driver's cores.
   */
  public static SparkParser load(SparkSession spark, Path folder, DeviceOptions options) {
    return new SparkParser(ParserSpec.of(spark, SavedModel.at(folder), DeviceChoice.of(options)));
  }

  /** Returns this parser for text that is all in one of its languages, such as {@code de}. */
  public SparkParser inLanguage(String language) {
    return new SparkParser(spec.inLanguage(language));
  }

  /**
   * Splits a string column of raw text into sentences, and parses them. Each token's MISC has its
   * place in the text. A text of white space alone gives no row.
   *
   * @throws InvalidInputException if the model cannot split raw text
   */
  public Dataset<Row> parseText(Dataset<?> rows, String column) {
    return ColumnParser.parse(spec, rows, column, Content.TEXT);
  }

  /** Parses a column of arrays of strings, each the words of one sentence. */
  public Dataset<Row> parseTokens(Dataset<?> rows, String column) {
    return ColumnParser.parse(spec, rows, column, Content.TOKENS);
  }

  /**
   * Parses a string column of whole CoNLL-U sentences, and keeps what the model does not predict.
   */
  public Dataset<Row> parseConllu(Dataset<?> rows, String column) {
    return ColumnParser.parse(spec, rows, column, Content.CONLLU);
  }
}
