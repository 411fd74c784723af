package dev.stemma.spark.internal;

import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A parse as columns. */
public final class SentenceRows {
  private static final StructType WORD =
      new StructType()
          .add("id", IntegerType, false)
          .add("form", StringType, false)
          .add("lemma", StringType, false)
          .add("upos", StringType, false)
          .add("xpos", StringType, false)
          .add("features", StringType, false)
          .add("head", IntegerType)
          .add("relation", StringType, false)
          .add("dependencies", StringType, false)
          .add("misc", StringType, false);

  private SentenceRows() {}

  /** The columns of an item's origin, and then those of its sentence. */
  public static StructType schema(StructType origin) {
    return origin
        .add("position", LongType, false)
        .add("sent_id", StringType)
        .add("text", StringType)
        .add("words", DataTypes.createArrayType(WORD, false))
        .add("conllu", StringType);
  }

  static StructType schemaWithError(StructType origin) {
    return schema(origin).add("error", StringType);
  }

  public static Row row(KeyedEntry item) {
    return RowFactory.create(values(item).toArray());
  }

  static Row rowWithError(KeyedEntry item) {
    List<@Nullable Object> values = values(item);
    values.add(item.entry() instanceof Rejected rejected ? rejected.message() : null);
    return RowFactory.create(values.toArray());
  }

  private static List<@Nullable Object> values(KeyedEntry item) {
    Optional<Sentence> sentence =
        item.entry() instanceof Sentence good ? Optional.of(good) : Optional.empty();
    List<@Nullable Object> values = new ArrayList<>(item.origin());
    values.add(item.position());
    values.add(sentence.flatMap(s -> s.comment("sent_id")).orElse(null));
    values.add(sentence.flatMap(s -> s.comment("text")).orElse(null));
    values.add(
        sentence.map(s -> s.words().stream().map(SentenceRows::word).toArray()).orElse(null));
    values.add(sentence.map(Sentence::toConllu).orElse(null));
    return values;
  }

  private static Row word(Word word) {
    return RowFactory.create(
        word.id(),
        word.form(),
        word.lemma(),
        word.upos(),
        word.xpos(),
        word.features(),
        word.head() == Word.NO_HEAD ? null : word.head(),
        word.relation(),
        word.dependencies(),
        word.misc());
  }
}
