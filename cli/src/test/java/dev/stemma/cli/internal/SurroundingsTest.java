package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.cli.Main;
import dev.stemma.tensor.internal.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands after a kill, on a file system without locks, and with an encoder from the hub. */
class SurroundingsTest extends CommandFixture {
  /** Linux's F_SETLK and F_SETLKW fail with ENOLCK, as on an NFS mount with no lock manager. */
  private static final String NO_LOCKS =
      """
      #include <errno.h>
      #include <sys/syscall.h>
      #include <unistd.h>
      int fcntl(int file, int command, void *argument) {
        if (command == 6 || command == 7) { errno = ENOLCK; return -1; }
        return syscall(SYS_fcntl, file, command, argument);
      }
      int fcntl64(int file, int command, void *argument) { return fcntl(file, command, argument); }
      """;

  @ParameterizedTest
  @ValueSource(strings = {".writing/model.safetensors", ".next/stemma.json", ".quantizing"})
  void aKilledQuantizeCanBeRunAgain(String leftover) throws IOException {
    Path out = temp.resolve("small");
    Files.createDirectories(out.resolve(leftover).getParent());
    Files.writeString(out.resolve(leftover), "");
    Path notes = Files.writeString(out.resolve("notes.txt"), "mine");
    run("quantize", MODEL, "--out", out).refused("not an empty folder");
    Files.delete(notes);

    run("quantize", MODEL, "--out", out).succeeded();

    assertThat(out.toFile().list()).noneMatch(name -> name.startsWith("."));
    run("parse", "--model", out, "--input", "tokens", "--text", "a b").succeeded();
    run("quantize", MODEL, "--out", out).refused("not an empty folder");
  }

  @Test
  @Tag("external") // It needs a C compiler.
  void trainingStartsWhereThereAreNoLocks() throws Exception {
    Path library = temp.resolve("no-locks.so");
    String[] compile = words("cc", "-shared", "-fPIC", "-o", library, file("no-locks.c", NO_LOCKS));
    assertThat(new ProcessBuilder(compile).inheritIO().start().waitFor()).isZero();
    assertThat(train(ENCODER, Map.of("LD_PRELOAD", library.toString())))
        .contains("cannot be locked");
  }

  @Test
  void trainingRecordsTheEncodersCommit() throws Exception {
    String commit = "c".repeat(40);
    Path cached = temp.resolve("hub/models--owner--tiny");
    Files.writeString(Files.createDirectories(cached.resolve("refs")).resolve("v1"), commit);
    Files.createSymbolicLink(
        Files.createDirectory(cached.resolve("snapshots")).resolve(commit),
        Path.of(ENCODER).toAbsolutePath());

    train(
        "owner/tiny@v1",
        Map.of("HF_HUB_OFFLINE", "1", "HF_HUB_CACHE", temp.resolve("hub").toString()));

    assertThat(Json.read(temp.resolve("out/training.json")).path("encoder_commit").asText())
        .isEqualTo(commit);
  }

  /** Takes one step in a JVM of its own, and returns what that printed. */
  private String train(String encoder, Map<String, String> environment) throws Exception {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    var jvm =
        List.of(
            java,
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName());
    var flags =
        List.of("--device", "reference", "--tasks", "tree", "--max-steps", "1", "--train", TREES);
    var builder =
        new ProcessBuilder(
            words(jvm, "train", flags, "--encoder", encoder, "--out", temp.resolve("out")));
    builder.environment().putAll(environment);
    Process process = builder.redirectErrorStream(true).start();
    String printed = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(printed).isZero();
    return printed;
  }
}
