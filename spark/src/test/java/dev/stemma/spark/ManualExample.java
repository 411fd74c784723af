package dev.stemma.spark;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The code that docs/spark.md quotes. It is here to be compiled. */
final class ManualExample {
  private ManualExample() {}

  static void showHeads(SparkSession spark) {
    Dataset<Row> articles = spark.read().parquet("articles");
    Dataset<Row> sentences = SparkParser.english(spark).parseText(articles, "body");
    sentences.where("error is null").selectExpr("title", "words.form", "words.head").show();
  }
}
