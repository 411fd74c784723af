package dev.stemma.cli.internal.serve;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** Holds the JVM after Ctrl-C or SIGTERM, until the command has ended its work in good order. */
public final class StopSignal implements AutoCloseable {
  private final CountDownLatch signalled = new CountDownLatch(1);
  private final CompletableFuture<Boolean> success = new CompletableFuture<>();
  private final Thread hook = new Thread(this::hold, "stemma-stop");

  public StopSignal() {
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** Waits for a signal. An interrupt counts as one, and is used up. */
  public void await() {
    try {
      signalled.await();
    } catch (InterruptedException _) {
      // The caller now stops, as it was asked to.
    }
  }

  /** Makes the exit status 0, where the JVM would report the signal. */
  public void succeeded() {
    success.complete(true);
  }

  @Override
  public void close() {
    success.complete(false);
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException _) {
      // The hook is running.
    }
  }

  private void hold() {
    signalled.countDown();
    if (success.join()) {
      Runtime.getRuntime().halt(0);
    }
  }
}
