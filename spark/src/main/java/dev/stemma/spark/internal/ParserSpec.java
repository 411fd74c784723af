package dev.stemma.spark.internal;

import dev.stemma.parser.SavedModel;
import dev.stemma.parser.Task;
import java.io.Serializable;
import java.nio.file.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * What a task carries in the place of a parser.
 *
 * @param identity the same for two models only if their files are
 * @param splitsText whether the model has a segmenter
 */
public record ParserSpec(String identity, ModelFiles files, boolean splitsText, DeviceChoice device)
    implements Serializable {
  /** Checks a model on the driver. With no folder, it is the bundled one. */
  public static ParserSpec of(SparkSession spark, @Nullable Path folder, DeviceChoice device) {
    SparkContext context = spark.sparkContext();
    if (context.isLocal()) {
      context.addSparkListener(new Closer());
    }
    SavedModel.Contents model =
        (folder == null ? SavedModel.english() : SavedModel.at(folder)).inspect();
    ModelFiles source;
    if (folder == null) {
      source = new ModelFiles.Bundled();
    } else if (context.isLocal()) {
      source = new ModelFiles.Local(folder.toAbsolutePath().toString());
    } else {
      source = ModelFiles.Sent.of(JavaSparkContext.fromSparkContext(context), model.files());
    }
    return new ParserSpec(model.checksum(), source, model.tasks().contains(Task.SEGMENT), device);
  }

  /** In local mode the executor's JVM is the caller's, and outlives Spark. */
  private static final class Closer extends SparkListener {
    @Override
    public void onApplicationEnd(SparkListenerApplicationEnd end) {
      ExecutorParser.closeAll();
    }
  }
}
