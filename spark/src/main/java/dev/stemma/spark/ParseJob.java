package dev.stemma.spark;

import dev.stemma.spark.internal.job.JobCommand;

/**
 * The job for {@code spark-submit}, which parses files into CoNLL-U shards or Parquet. The artifact
 * with the classifier {@code job} has it as its main class, and all that it needs besides Spark.
 */
public final class ParseJob {
  private ParseJob() {}

  /**
   * Runs the job; {@code --help} lists the arguments. A failure ends the JVM, with status 2 for bad
   * usage or input and 1 for any other.
   */
  public static void main(String[] arguments) {
    int status = JobCommand.execute(System.out, System.err, arguments);
    if (status != 0) {
      System.exit(status);
    }
  }
}
