package dev.stemma.spark.internal.job;

import java.io.Serializable;
import org.apache.spark.SparkContext;
import org.apache.spark.util.LongAccumulator;

/** What the job has done. In a last stage Spark counts each task once, however often it ran. */
record Totals(
    LongAccumulator shards,
    LongAccumulator sentences,
    LongAccumulator words,
    LongAccumulator rejects)
    implements Serializable {
  Totals(SparkContext context) {
    this(
        context.longAccumulator(),
        context.longAccumulator(),
        context.longAccumulator(),
        context.longAccumulator());
  }
}
