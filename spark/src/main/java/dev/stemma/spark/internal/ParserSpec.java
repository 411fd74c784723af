package dev.stemma.spark.internal;

import dev.stemma.parser.internal.store.BundledModel;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.SealedFolder;
import dev.stemma.parser.internal.store.SegmenterFiles;
import dev.stemma.parser.internal.store.Sha256;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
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
    if (folder == null) {
      return new ParserSpec(
          "english", new ModelFiles.Bundled(), BundledModel.read(SegmenterFiles::areIn), device);
    }
    Path opened = ModelFolder.open(folder);
    List<Path> files = SealedFolder.files(opened);
    ModelFiles source =
        context.isLocal()
            ? new ModelFiles.Local(folder.toAbsolutePath().toString())
            : ModelFiles.Sent.of(JavaSparkContext.fromSparkContext(context), files);
    return new ParserSpec(checksum(files.getFirst()), source, SegmenterFiles.areIn(opened), device);
  }

  private static String checksum(Path manifest) {
    try {
      return Sha256.of(manifest);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + manifest + ": " + e, e);
    }
  }

  /** In local mode the executor's JVM is the caller's, and outlives Spark. */
  private static final class Closer extends SparkListener {
    @Override
    public void onApplicationEnd(SparkListenerApplicationEnd end) {
      ExecutorParser.closeAll();
    }
  }
}
