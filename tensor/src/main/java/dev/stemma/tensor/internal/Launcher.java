package dev.stemma.tensor.internal;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Communicator;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code mpirun} or {@code srun} tells a process of its job, before MPI has started. */
public final class Launcher {
  /** A job of one process. */
  public static final ProcessGroup ALONE =
      new ProcessGroup() {
        @Override
        public int rank() {
          return 0;
        }

        @Override
        public int size() {
          return 1;
        }

        @Override
        public int barrier(int bits) {
          return bits;
        }

        @Override
        public void or(long[] bits) {}

        @Override
        public Communicator inHostMemory() {
          return new Communicator() {
            @Override
            public void allReduce(Tensor x) {}

            @Override
            public void await() {}
          };
        }
      };

  private static final String[] SIZES = {
    "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"
  };

  private static @Nullable ProcessGroup world;

  private Launcher() {}

  /** The processes in the job. */
  public static int size() {
    return number(1, SIZES);
  }

  /** This one's place among those on its machine. */
  public static int localRank() {
    return size() == 1 ? 0 : number(0, "OMPI_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID");
  }

  /** Those on its machine. {@code srun} does not say, and binds each to its own cores. */
  public static int localSize() {
    return Math.max(1, number(1, "OMPI_COMM_WORLD_LOCAL_SIZE"));
  }

  public static synchronized ProcessGroup world() {
    if (world == null) {
      world = size() == 1 ? ALONE : join();
    }
    return world;
  }

  public static InvalidInputException cannotJoin(String cause) {
    return new InvalidInputException(
        ("A launcher started this as one of %d processes, but they cannot train together: %s"
                + " If this one is meant to train alone, unset %s.")
            .formatted(
                size(),
                cause,
                String.join(", ", Stream.of(SIZES).filter(System.getenv()::containsKey).toList())));
  }

  private static ProcessGroup join() {
    try {
      return ServiceLoader.load(ProcessGroup.class, Launcher.class.getClassLoader())
          .findFirst()
          .orElseThrow(() -> cannotJoin("stemma-kernels is not on the class path."));
    } catch (ServiceConfigurationError e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : cannotJoin(e.toString());
    }
  }

  private static int number(int otherwise, String... variables) {
    return Stream.of(variables)
        .map(name -> System.getenv().getOrDefault(name, ""))
        .filter(value -> value.matches("[0-9]{1,9}"))
        .findFirst()
        .map(Integer::parseInt)
        .orElse(otherwise);
  }
}
