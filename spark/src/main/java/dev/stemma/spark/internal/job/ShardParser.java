package dev.stemma.spark.internal.job;

import dev.stemma.parser.ParseOptions;
import dev.stemma.parser.Parser;
import dev.stemma.spark.internal.ExecutorParser;
import dev.stemma.spark.internal.KeyedEntry;
import dev.stemma.spark.internal.ParserSpec;
import dev.stemma.spark.internal.SentenceRows;
import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Parses each partition of {@link ShardedCorpus#blocks} once, for its results and its rejects. */
record ShardParser(
    ParserSpec spec, List<Shard> shards, OutputFolder output, boolean gzip, Totals totals)
    implements Serializable {
  void writeConllu(JavaRDD<byte[]> corpus) {
    corpus.foreachPartition(
        blocks -> {
          Iterator<String> sentences = parse(blocks, item -> item.entry().toConllu());
          try (PendingFile file = output.openSentences(shard(), gzip)) {
            while (sentences.hasNext()) {
              file.write(sentences.next());
            }
            file.commit();
          }
        });
  }

  void writeParquet(SparkSession spark, JavaRDD<byte[]> corpus) {
    JavaRDD<Row> rows = corpus.mapPartitions(blocks -> parse(blocks, SentenceRows::row));
    StructType schema =
        SentenceRows.schema(new StructType().add("file", DataTypes.StringType, false));
    spark
        .createDataFrame(rows, schema)
        .write()
        // Each task moves its one file into place. By default the driver would then move them all
        // again, which on an object store means copying them one after another.
        .option("mapreduce.fileoutputcommitter.algorithm.version", 2)
        .options(gzip ? Map.of("compression", "gzip") : Map.<String, String>of())
        .parquet(output.sentences().toString());
  }

  private <T> Iterator<T> parse(Iterator<byte[]> blocks, Function<KeyedEntry, T> result)
      throws IOException {
    output.requireShared();
    Parser parser = ExecutorParser.of(spec).with(ParseOptions.defaults().withOffsets(false));
    boolean oneOfSeveral = shards.stream().filter(shard -> shard.firstLine() == 1).count() > 1;
    return KeyedEntry.parse(
            parser, new ShardReader(shard(), output, totals).items(parser, blocks, oneOfSeveral))
        .map(result)
        .iterator();
  }

  private Shard shard() {
    return shards.get(TaskContext.getPartitionId());
  }
}
