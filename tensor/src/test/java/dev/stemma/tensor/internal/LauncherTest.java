package dev.stemma.tensor.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LauncherTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      64 | 64 | SLURM_STEP_NUM_TASKS=1 SLURM_CPUS_ON_NODE=8
      64 | 16 | OMPI_COMM_WORLD_LOCAL_SIZE=4 SLURM_STEP_NUM_TASKS=2 SLURM_STEP_TASKS_PER_NODE=1(x2)
      64 | 16 | SLURM_STEP_NUM_TASKS=4 SLURM_STEP_TASKS_PER_NODE=4
      16 | 16 | SLURM_STEP_NUM_TASKS=4 SLURM_STEP_TASKS_PER_NODE=4 SLURM_CPUS_ON_NODE=64
      64 |  8 | SLURM_STEP_NUM_TASKS=4 SLURM_STEP_TASKS_PER_NODE=4 SLURM_CPUS_ON_NODE=32
      64 |  6 | SLURM_STEP_NUM_TASKS=4 SLURM_STEP_TASKS_PER_NODE=4 SLURM_CPUS_PER_TASK=6
      64 | 32 | SLURM_STEP_NUM_TASKS=7 SLURM_STEP_TASKS_PER_NODE=2(x3),1 SLURM_NODEID=2
      64 | 64 | SLURM_STEP_NUM_TASKS=7 SLURM_STEP_TASKS_PER_NODE=2(x3),1 SLURM_NODEID=3
       2 |  1 | SLURM_STEP_NUM_TASKS=4 SLURM_STEP_TASKS_PER_NODE=4
      """)
  void theRanksOfAMachineShareItsCoresWhetherOrNotTheyAreBound(int cores, int share, String job) {
    Map<String, String> variables =
        Stream.of(job.split(" ", -1))
            .map(pair -> pair.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));

    assertThat(Launcher.shareOf(cores, variables)).isEqualTo(share);
  }
}
