package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Step;
import java.util.stream.IntStream;

/** Beside a GPU the host's cores are free to tokenize and decode. Otherwise the device has them. */
final class HostWork {
  private HostWork() {}

  /** These items, in parallel where the cores are free. */
  static IntStream over(Step step, IntStream items) {
    return step.scope().device().traits().asynchronous() ? items.parallel() : items;
  }
}
