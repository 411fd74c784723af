package dev.stemma.tensor.internal;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Communicator;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

  private static final Pattern TASKS = Pattern.compile("([0-9]{1,6})(?:\\(x([0-9]{1,6})\\))?");

  private static @Nullable ProcessGroup world;

  private Launcher() {}

  /** The processes in the job. */
  public static int size() {
    return number(System.getenv(), 1, SIZES);
  }

  /** This one's place among those on its machine. */
  public static int localRank() {
    return size() == 1
        ? 0
        : number(System.getenv(), 0, "OMPI_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID");
  }

  /** This process's part of the cores that it may run on, which other ranks may run on too. */
  public static int shareOf(int cores) {
    return shareOf(cores, System.getenv());
  }

  static int shareOf(int cores, Map<String, String> job) {
    int ranks = number(job, 0, "OMPI_COMM_WORLD_LOCAL_SIZE");
    if (ranks > 0 || number(job, 1, "SLURM_STEP_NUM_TASKS") <= 1) {
      return Math.max(1, cores / Math.max(1, ranks));
    }
    // Only under some settings does srun bind each task to cores of its own.
    int even = number(job, cores, "SLURM_CPUS_ON_NODE") / slurmTasksOnMachine(job);
    return Math.clamp(number(job, even, "SLURM_CPUS_PER_TASK"), 1, cores);
  }

  /** Slurm writes 2, 2, 2 and 1 tasks on four machines as "2(x3),1". */
  private static int slurmTasksOnMachine(Map<String, String> job) {
    int before = number(job, 0, "SLURM_NODEID");
    Matcher tasks = TASKS.matcher(job.getOrDefault("SLURM_STEP_TASKS_PER_NODE", ""));
    while (tasks.find()) {
      before -= tasks.group(2) == null ? 1 : Integer.parseInt(tasks.group(2));
      if (before < 0) {
        return Math.max(1, Integer.parseInt(tasks.group(1)));
      }
    }
    return 1;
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

  private static int number(Map<String, String> job, int otherwise, String... variables) {
    return Stream.of(variables)
        .map(name -> job.getOrDefault(name, ""))
        .filter(value -> value.matches("[0-9]{1,9}"))
        .findFirst()
        .map(Integer::parseInt)
        .orElse(otherwise);
  }
}
