package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Step;
import dev.stemma.tensor.Device;
import java.util.stream.IntStream;

/** Beside a GPU the host's cores are free to tokenize and decode. Otherwise the device has them. */
public final class HostWork {
  private HostWork() {}

  public static boolean hasAllCores(Device device) {
    return device.name().equals("cuda");
  }

  /** These items, in parallel where the cores are free. */
  static IntStream over(Step step, IntStream items) {
    return hasAllCores(step.scope().device()) ? items.parallel() : items;
  }
}
