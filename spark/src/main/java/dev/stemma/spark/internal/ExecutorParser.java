package dev.stemma.spark.internal;

import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.tensor.Device;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A model that is loaded once in this JVM, and shared by its tasks. */
public final class ExecutorParser {
  private record Key(String model, DeviceChoice device) {}

  private static final Logger LOG = LoggerFactory.getLogger(ExecutorParser.class);
  private static final Map<Key, ExecutorParser> LOADED = new HashMap<>();

  private final Device device;
  private final Annotator annotator;
  private final ReadWriteLock use = new ReentrantReadWriteLock();
  private boolean closed;

  private ExecutorParser(ParserSpec spec) {
    Device opened = Device.open(spec.device().options());
    try {
      annotator = spec.files().read(folder -> Annotator.load(opened, folder));
    } catch (RuntimeException | Error e) {
      opened.close();
      throw e;
    }
    device = opened;
    LOG.info("Loaded a parser on {}: {}", device.name(), device.description());
  }

  /** The first task to ask loads it, and the others wait. */
  public static synchronized ExecutorParser of(ParserSpec spec) {
    return LOADED.computeIfAbsent(
        new Key(spec.identity(), spec.device()), _ -> new ExecutorParser(spec));
  }

  /** Waits for batches under way, then frees the memory and ends the threads. */
  static synchronized void closeAll() {
    LOADED.values().forEach(ExecutorParser::close);
    LOADED.clear();
  }

  /** It may be run only within {@link #use}. */
  public @Nullable Segmenter segmenter() {
    return annotator.segmenter();
  }

  void use(Consumer<Annotator> work) {
    use.readLock().lock();
    try {
      if (closed) {
        throw new IllegalStateException("Spark has stopped, and its parser is closed");
      }
      work.accept(annotator);
    } finally {
      use.readLock().unlock();
    }
  }

  private void close() {
    use.writeLock().lock();
    try {
      closed = true;
      annotator.close();
      device.close();
    } finally {
      use.writeLock().unlock();
    }
  }
}
