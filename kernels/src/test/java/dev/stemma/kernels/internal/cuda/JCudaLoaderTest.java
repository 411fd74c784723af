package dev.stemma.kernels.internal.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import jcuda.JCudaVersion;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class JCudaLoaderTest {
  @TempDir Path shared;

  /**
   * The other JVM. Without NVIDIA's libraries each step fails, and names the file that it tried.
   */
  public static void main(String[] arguments) {
    for (Runnable step :
        List.<Runnable>of(
            () -> new NativeDriver(_ -> 0).findCard(), () -> new JCublas(new CUstream()).close())) {
      try {
        step.run();
      } catch (LinkageError | CudaException e) {
        System.out.println(e);
      }
    }
    System.out.println("Ends with " + System.getProperty("java.io.tmpdir"));
  }

  @Test
  void loadsNothingThatLiesInTheSharedFolderAndLeavesNothingThere() throws Exception {
    List<String> names =
        Stream.of("JCudaDriver", "JCublas2")
            .map(name -> "lib" + name + "-" + JCudaVersion.get() + "-linux-x86_64.so")
            .toList();
    for (String name : names) {
      Files.writeString(shared.resolve(name), "another user's");
    }
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process jvm =
        new ProcessBuilder(
                java,
                "-Djava.io.tmpdir=" + shared,
                "-cp",
                System.getProperty("java.class.path"),
                getClass().getName())
            .redirectErrorStream(true)
            .start();

    assertThat(jvm.getInputStream())
        .asString(UTF_8)
        .doesNotContain(shared + "/libJ")
        .endsWith("Ends with " + shared + "\n");
    assertThat(shared.toFile().list()).containsExactlyInAnyOrderElementsOf(names);
  }
}
