package dev.stemma.kernels.internal.cpu.loop;

/** Makes one target's code of a loop. */
public interface LoopEmitter {
  /** The elements in a vector. */
  int lanes();

  /**
   * Code that all threads may share. {@link LoopTrial#compile} also tries it.
   *
   * @throws KernelFailure if the target cannot hold the loop
   */
  Routine emit(Loop loop);
}
