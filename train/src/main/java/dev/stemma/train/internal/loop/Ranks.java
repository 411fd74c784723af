package dev.stemma.train.internal.loop;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.train.TrainingListener;
import java.io.IOException;
import java.io.UncheckedIOException;

/** How the processes of a job share a run: all read its folder, and rank 0 writes and reports. */
public final class Ranks {
  private static final int REFUSED = 1;
  private static final int FAILED = 2;

  private Ranks() {}

  static boolean isFirst() {
    return ProcessGroup.world().rank() == 0;
  }

  /** Has rank 0 do something while no other reads. If it fails, all do. */
  public static void onFirst(Runnable action) {
    ProcessGroup world = ProcessGroup.world();
    world.barrier(0);
    int outcome = FAILED;
    try {
      if (isFirst()) {
        action.run();
      }
      outcome = 0;
    } catch (InvalidInputException e) {
      outcome = REFUSED;
      throw e;
    } finally {
      outcome = world.barrier(outcome);
    }
    if (outcome != 0) {
      String message = "Rank %d stops, since rank 0 has. See why there.".formatted(world.rank());
      throw outcome == REFUSED
          ? new InvalidInputException(message)
          : new UncheckedIOException(message, new IOException(message));
    }
  }

  /** The value's hash code must follow from its content. */
  static void requireSame(Object value, String otherwise) {
    ProcessGroup world = ProcessGroup.world();
    if ((world.barrier(value.hashCode()) & world.barrier(~value.hashCode())) != 0) {
      throw new InvalidInputException(otherwise);
    }
  }

  /** On any other rank than 0, a listener hears nothing, though it may cancel. */
  public static TrainingListener heardOnFirst(TrainingListener listener) {
    return isFirst()
        ? listener
        : new TrainingListener() {
          @Override
          public boolean isCancelled() {
            return listener.isCancelled();
          }
        };
  }
}
