package dev.stemma.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the scripts would install, with shell functions in the place of the network. */
class SetUpScriptsTest {
  @TempDir Path cache;

  @Test
  void alpineGetsAJdkForMusl() throws Exception {
    String stubs = "curl() { echo \"$*\" >&2; false; }; type() { echo echo; }; ";
    String install = "install_from_conda none || install_temurin none";
    assertThat(bash(stubs + "ldd() { echo 'musl libc' >&2; false; }; " + install))
        .contains("/ga/alpine-linux/");
    assertThat(bash(stubs + "ldd() { echo 'GNU libc'; }; install_temurin none"))
        .contains("/ga/")
        .doesNotContain("alpine");
  }

  @Test
  void mavenIsInstalledOnceWhereThereIsNone() throws Exception {
    String script =
        """
        has() { false; }
        install_from_conda() { mkdir -p "$1/bin"; echo 'echo "ran $*"' >"$1/bin/mvn"; chmod +x "$1/bin/mvn"; }
        require_maven; require_maven; "${PATH##*:}/mvn" test""";
    assertThat(bash(script)).containsOnlyOnce("installing").endsWith("ran test\n");
  }

  @Test
  void aDownloadWithAnotherChecksumIsNotInstalled() throws Exception {
    String script =
        """
        has() { [[ $1 != mvn ]] && command -v "$1" >/dev/null; }
        install_from_conda() { false; }
        curl() { echo other >"$5"; }
        require_maven; echo 'went on'""";
    assertThat(bash(script))
        .contains("does not match its checksum", "could not install")
        .doesNotContain("went on");
    assertThat(cache.resolve("stemma").toFile().list()).containsExactly("maven.lock");
  }

  @Test
  void theCacheIsNeverInTheSharedTemporaryFolder() throws Exception {
    assertThat(bash("env -u HOME -u XDG_CACHE_HOME bash -c 'source bin/lib/jdk.sh; echo $CACHE'"))
        .startsWith("/")
        .isNotEqualTo("/tmp/.cache/stemma\n");
  }

  private String bash(String script) throws Exception {
    ProcessBuilder bash =
        new ProcessBuilder(
                "bash", "-c", "set -euo pipefail; ROOT=.; source bin/lib/build.sh; " + script)
            .directory(Repository.ROOT.toFile())
            .redirectErrorStream(true);
    bash.environment().put("XDG_CACHE_HOME", cache.toString());
    return new String(bash.start().getInputStream().readAllBytes(), StandardCharsets.UTF_8);
  }
}
