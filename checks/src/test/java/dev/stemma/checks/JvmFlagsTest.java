package dev.stemma.checks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the launchers ask of the JVM, beside the user's own flags. */
class JvmFlagsTest {
  @TempDir Path folder;

  /** With the Vector API among its flags, Java would warn of it at every start. */
  @Test
  void theFallbackToTheVectorApiWorksWithoutAWarning() throws Exception {
    String doctor =
        "\"$JAVA_HOME/bin/java\" \"${JVM_FLAGS[@]}\" -XX:TieredStopAtLevel=1 "
            + Main.class.getName()
            + " doctor --precision fp32";
    Map<String, String> environment =
        Map.of(
            "JAVA_HOME", System.getProperty("java.home"),
            "CLASSPATH", System.getProperty("java.class.path"),
            "STEMMA_JAVA_OPTS", "-Dstemma.cpu=vector-api");

    assertThat(withFlags(doctor, environment))
        .containsPattern("cpu .*-bit vectors on")
        .doesNotContain("incubator");
  }

  @ParameterizedTest
  @ValueSource(strings = {"STEMMA_JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"})
  void leavesTheUsersChoiceOfCollector(String variable) throws Exception {
    String print = "echo \"${JVM_FLAGS[@]}\"";
    assertThat(withFlags(print, Map.of())).containsPattern("Use(Serial|Parallel)GC");
    assertThat(withFlags(print, Map.of(variable, "-XX:+UseG1GC")))
        .doesNotContainPattern("Use(Serial|Parallel)GC");
  }

  @Test
  void onlyASmallInputGoesWithoutTheSecondCompiler() throws Exception {
    String print = "HOSTTYPE=x86_64; add_command_flags Main %s; echo \"${JVM_FLAGS[@]}\"";
    String flag = "TieredStopAtLevel";
    Map<String, String> vectors = Map.of("STEMMA_JAVA_OPTS", "-Dstemma.cpu=vector-api");

    assertThat(withFlags(print.formatted("parse --text Hi"), Map.of())).contains(flag);
    assertThat(withFlags(print.formatted("parse --text Hi"), vectors)).doesNotContain(flag);
    assertThat(withFlags(print.formatted("parse --text-column t a.csv"), Map.of()))
        .doesNotContain(flag);
    Path small = Files.write(folder.resolve("small.txt"), new byte[2_000_000]);
    assertThat(withFlags(print.formatted("parse " + small), Map.of())).contains(flag);
    assertThat(withFlags(print.formatted("parse " + small + " " + small), Map.of()))
        .doesNotContain(flag);
    assertThat(withFlags(print.formatted("serve"), Map.of())).doesNotContain(flag);
  }

  private String withFlags(String command, Map<String, String> environment)
      throws IOException, InterruptedException {
    String script = "set -eu; source \"$0\"; set_jvm_flags; " + command;
    Path library = Repository.ROOT.resolve("bin/lib/jvm.sh");
    Path printed = folder.resolve("printed");
    ProcessBuilder bash =
        new ProcessBuilder("bash", "-c", script, library.toString())
            .redirectErrorStream(true)
            .redirectOutput(printed.toFile());
    bash.environment().keySet().removeIf(name -> name.matches(".*JAVA.*_OPT(ION)?S"));
    bash.environment().putAll(environment);

    int status = bash.start().waitFor();
    assertThat(status).as(Files.readString(printed)).isZero();
    return Files.readString(printed);
  }
}
