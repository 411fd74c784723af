package dev.stemma.tensor;

import dev.stemma.tensor.internal.Launcher;
import dev.stemma.tensor.spi.Communicator;

/**
 * The processes, or ranks, that train one model together. Apart from {@link #rank} and {@link
 * #size}, all ranks must make the same calls in the same order, one at a time.
 */
public interface ProcessGroup {
  /**
   * Those that {@code mpirun} started with this one, or else this one alone.
   *
   * @throws InvalidInputException if a launcher started several, and MPI does not work
   */
  static ProcessGroup world() {
    return Launcher.world();
  }

  /** This process alone, also under a launcher. */
  static ProcessGroup alone() {
    return Launcher.ALONE;
  }

  /** This process's place, from 0. */
  int rank();

  /** The number of processes. */
  int size();

  /**
   * Waits for all ranks, and returns the bitwise or of their arguments. A process may end well only
   * if this was its last call; any other end stops the whole job.
   */
  int barrier(int bits);

  /** Leaves in each rank's array the bitwise or of all. With zeros from the others, a broadcast. */
  void or(long[] bits);

  /** For a device that computes in host memory. */
  Communicator inHostMemory();
}
