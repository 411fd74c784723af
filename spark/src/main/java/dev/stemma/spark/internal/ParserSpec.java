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
 * @param fast whether the files' fast parser is meant
 * @param splitsText whether the model has a segmenter
 * @param language that of all the text, if the user has named it
 */
public record ParserSpec(
    String identity,
    ModelFiles files,
    boolean fast,
    boolean splitsText,
    DeviceChoice device,
    @Nullable String language)
    implements Serializable {
  /** Checks a model on the driver. */
  public static ParserSpec of(SparkSession spark, SavedModel saved, DeviceChoice device) {
    SparkContext context = spark.sparkContext();
    if (context.isLocal()) {
      context.addSparkListener(new Closer());
    }
    SavedModel.Contents model = saved.inspect();
    Path first = model.files().getFirst();
    ModelFiles source;
    if (saved.isBundled()) {
      source = new ModelFiles.Bundled(saved.toString());
    } else if (context.isLocal()) {
      source = new ModelFiles.Local(first.toAbsolutePath().resolveSibling("").toString());
    } else {
      source = ModelFiles.Sent.of(JavaSparkContext.fromSparkContext(context), model.files());
    }
    return new ParserSpec(
        model.checksum(),
        source,
        saved.isFast(),
        model.tasks().contains(Task.SEGMENT),
        device,
        null);
  }

  public ParserSpec inLanguage(@Nullable String code) {
    return new ParserSpec(identity, files, fast, splitsText, device, code);
  }

  /** In local mode the executor's JVM is the caller's, and outlives Spark. */
  private static final class Closer extends SparkListener {
    @Override
    public void onApplicationEnd(SparkListenerApplicationEnd end) {
      ExecutorParser.closeAll();
    }
  }
}
