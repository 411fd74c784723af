package dev.stemma.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the launchers ask of the JVM, by the processor and the user's own flags. */
class JvmFlagsTest {
  private static final String VECTORS = "--add-modules=jdk.incubator.vector";
  private static final String SKYLAKE = "flags\t\t: fma avx2 avx512f avx512dq avx512vl xsaveopt\n";

  @TempDir Path folder;

  @Test
  void leavesTheVectorApiOutWhereGeneratedCodeRuns() throws Exception {
    assertThat(flags(cpuInfo(SKYLAKE), Map.of())).doesNotContain(VECTORS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"flags\t\t: sse4_2 avx\n", "Features\t: fp asimd sve\n"})
  void addsItOnOtherProcessors(String text) throws Exception {
    assertThat(flags(cpuInfo(text), Map.of())).contains(VECTORS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"STEMMA_JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"})
  void leavesTheUsersChoiceOfVectorsAndCollector(String variable) throws Exception {
    assertThat(flags(cpuInfo(SKYLAKE), Map.of(variable, "-Dstemma.cpu=vector-api -XX:+UseG1GC")))
        .contains(VECTORS)
        .doesNotContain("-XX:+UseSerialGC");
  }

  private Path cpuInfo(String text) throws IOException {
    return Files.writeString(folder.resolve("cpuinfo"), text);
  }

  private List<String> flags(Path cpuInfo, Map<String, String> environment)
      throws IOException, InterruptedException {
    String script =
        "set -eu; source \"$0\"; set_jvm_flags \"$1\"; printf '%s\\n' \"${JVM_FLAGS[@]}\"";
    Path library = Repository.ROOT.resolve("bin/lib/jvm.sh");
    Path printed = folder.resolve("printed");
    ProcessBuilder bash =
        new ProcessBuilder("bash", "-c", script, library.toString(), cpuInfo.toString())
            .redirectErrorStream(true)
            .redirectOutput(printed.toFile());
    bash.environment().keySet().removeIf(name -> name.matches(".*JAVA.*_OPT(ION)?S"));
    bash.environment().putAll(environment);

    assertThat(bash.start().waitFor()).isZero();
    return Files.readAllLines(printed);
  }
}
