package dev.stemma.kernels.internal.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The device at other vector widths, under both compilers, and where it cannot work. */
class OtherJvmsTest {
  /** As the launchers start Java, which then loads the Vector API when it is needed. */
  private static final String VECTORS =
      "--add-exports=java.base/jdk.internal.module=ALL-UNNAMED --enable-native-access=ALL-UNNAMED -Dstemma.cpu=vector-api";

  private static final String COMPILING = VECTORS + " -Xbatch -XX:+PrintCompilation";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {16, 32})
  void narrowVectorsGiveRightResults(int bytes) throws Exception {
    assertThat(run(VECTORS + " -XX:TieredStopAtLevel=1 -XX:MaxVectorSize=" + bytes, "small"))
        .contains(
            Math.min(8 * bytes, jdk.incubator.vector.FloatVector.SPECIES_PREFERRED.vectorBitSize())
                + "-bit vectors on 1 thread");
  }

  @Test
  void compiledCodeBoxesNoVectorAndKeepsItsBits() throws Exception {
    assertAllCompiled(run(COMPILING, "warm"));
  }

  @Tag("external") // Only because it takes long.
  @ParameterizedTest
  @ValueSource(ints = {16, 32})
  void narrowVectorsCompileAndPassTheLargeCases(int bytes) throws Exception {
    String sixteenRegisters = " -XX:+IgnoreUnrecognizedVMOptions -XX:UseAVX=2";
    assertAllCompiled(
        run(COMPILING + sixteenRegisters + " -XX:MaxVectorSize=" + bytes, "warm", "large"));
  }

  @ParameterizedTest
  @CsvSource({
    "-Dstemma.cpu=vector-api, --add-modules jdk.incubator.vector",
    "--add-modules=jdk.incubator.vector -XX:-UseFMA -Dstemma.cpu=vector-api, with FMA",
    "--add-modules=jdk.incubator.vector --illegal-native-access=deny, --enable-native-access"
  })
  void theProviderSaysHowToGetTheSpeed(String options, String remedy) throws Exception {
    assertThat(run(options).lines())
        .anyMatch(line -> line.startsWith("Unavailable: ") && line.contains(remedy));
  }

  private static void assertAllCompiled(String log) {
    assertThat(log.lines().filter(line -> line.contains("internal.cpu.")))
        .anyMatch(line -> line.contains("Tile::"))
        .noneMatch(line -> line.contains("COMPILE SKIPPED"));
  }

  private String run(String options, String... checks) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(options.split(" ")));
    command.addAll(
        List.of(
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            Forked.class.getName()));
    command.addAll(List.of(checks));
    Path out = folder.resolve("out");
    Path errors = folder.resolve("errors");
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(out.toFile())
            .redirectError(errors.toFile())
            .start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("ended").isTrue();
      assertThat(process.exitValue()).as(Files.readString(errors)).isZero();
      return Files.readString(out);
    } finally {
      process.destroyForcibly();
    }
  }
}
