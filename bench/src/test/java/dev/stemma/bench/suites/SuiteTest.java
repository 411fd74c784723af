package dev.stemma.bench.suites;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.spi.Backend;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SuiteTest {
  private static final Settings REFERENCE =
      new Settings("reference", Precision.FP32, 1, "", Path.of(""), 9);
  private static final List<Case> OPERATIONS =
      Suite.operations(new CaseShapes(List.of(3, 5), List.of(2, 4), 8, 2, 6, 4, 3));

  @Test
  void everyOperationOfTheDeviceHasACase() {
    Set<String> housekeeping =
        Set.of(
            "of",
            "pool",
            "upload",
            "download",
            "downloadLater",
            "activationType",
            "synchronize",
            "verify",
            "communicator",
            "pack",
            "precision",
            "arithmetic",
            "withArithmetic",
            "lock",
            "traits",
            "gainsByInt7",
            "hasInt8");
    List<String> operations =
        Stream.of(Backend.class.getDeclaredMethods())
            .filter(method -> !method.isSynthetic())
            .map(Method::getName)
            .filter(name -> !housekeeping.contains(name))
            .toList();

    assertThat(OPERATIONS.stream().map(c -> c.name().split("[ ,]", 2)[0])).containsAll(operations);
  }

  @Test
  void everyCaseRunsAndCountsItsWork() {
    assertThat(OPERATIONS).allSatisfy(c -> assertThat(amount(c)).as(c.name()).isPositive());
  }

  @Test
  void everyCasePassesItsCheckOnTheCpuAndFailsItWithoutItsWork() {
    Settings cpu = REFERENCE.withDevice("cpu");
    for (Case timed : OPERATIONS) {
      try (Fixture fixture = new Fixture(cpu)) {
        fixture.callAndCheck(timed, timed.setUp().apply(fixture));
      }
      // A backward pass alone has work to leave out, and a forward one has run in the set-up.
      if (timed.name().matches("(matmul|linear|fill|addNorm|.*Backward).*")) {
        try (Fixture fixture = new Fixture(cpu)) {
          var _ = timed.setUp().apply(fixture);
          assertThatThrownBy(() -> fixture.callAndCheck(timed, () -> 0), timed.name())
              .hasMessageContaining("wrong");
        }
      }
    }
  }

  @Test
  void theCountsAreThoseOfTheArithmetic() {
    assertThat(amount("matmul dY · W, 8 × 32 × 8")).isEqualTo(2 * 8 * 32 * 8);
    assertThat(amount("attention")).isEqualTo(2 * 2 * (9 + 25) * 8);
    assertThat(amount("pairwiseDotsBackward")).isEqualTo(2 * 2 * (4 + 16) * 6);
    assertThat(amount("binary, adding")).isEqualTo(3 * 8 * 8 * 4);
    assertThat(amount("adamW, touched rows")).isEqualTo(8 * 8 * 8 * 4);
  }

  @Test
  void aMadeUpBatchHasTheWordsAskedFor() {
    CaseShapes shapes = CaseShapes.bertBase(500);

    assertThat(shapes.wordCount() - shapes.words().size()).isEqualTo(500);
  }

  private static long amount(String name) {
    return amount(OPERATIONS.stream().filter(c -> c.name().equals(name)).findFirst().orElseThrow());
  }

  private static long amount(Case timed) {
    try (Fixture fixture = new Fixture(REFERENCE)) {
      return Math.round(1e9 * timed.setUp().apply(fixture).getAsDouble());
    }
  }
}
