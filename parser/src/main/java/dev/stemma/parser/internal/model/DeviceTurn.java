package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Step;
import java.util.function.Supplier;

/** A device does one thread's work at a time, whichever of its models that is for. */
public final class DeviceTurn {
  private DeviceTurn() {}

  public static <T> T take(Step step, Supplier<T> work) {
    synchronized (step.scope().device()) {
      return work.get();
    }
  }
}
