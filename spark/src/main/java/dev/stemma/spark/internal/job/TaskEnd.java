package dev.stemma.spark.internal.job;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;

/** What an iterator opens outlives the function that made it, so the task's end closes it. */
final class TaskEnd {
  private TaskEnd() {}

  static void close(Closeable resource) {
    TaskCompletionListener closer =
        _ -> {
          try {
            resource.close();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };
    TaskContext.get().addTaskCompletionListener(closer);
  }
}
