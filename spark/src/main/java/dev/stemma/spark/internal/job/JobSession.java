package dev.stemma.spark.internal.job;

import org.apache.spark.SparkConf;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.sql.SparkSession;

/** The job's Spark. A session that was there before, as on a managed cluster, is left running. */
record JobSession(SparkSession spark, boolean owned) implements AutoCloseable {
  static JobSession open() {
    if (SparkSession.getDefaultSession().isDefined()) {
      return new JobSession(SparkSession.getDefaultSession().get(), false);
    }
    SparkConf settings =
        new SparkConf()
            .setIfMissing("spark.master", "local[*]")
            .setIfMissing("spark.app.name", "stemma")
            // Parsing a shard costs far more than moving it.
            .setIfMissing("spark.shuffle.reduceLocality.enabled", "false")
            // Spark's Kryo cannot copy records.
            .set("spark.serializer", JavaSerializer.class.getName());
    if (settings.get("spark.master").startsWith("local")) {
      settings
          .setIfMissing("spark.ui.enabled", "false")
          .setIfMissing("spark.driver.host", "127.0.0.1")
          .setIfMissing("spark.driver.bindAddress", "127.0.0.1");
    }
    return new JobSession(SparkSession.builder().config(settings).getOrCreate(), true);
  }

  @Override
  public void close() {
    if (owned) {
      spark.stop();
    }
  }
}
