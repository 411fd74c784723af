package dev.stemma.kernels.internal.cpu.loop;

/** Generated code cannot be used here. The message says why, as a clause. */
public final class KernelFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public KernelFailure(String reason) {
    super(reason);
  }
}
