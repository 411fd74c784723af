package dev.stemma.tensor.internal.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Windows refuses to change a file that is in use. */
class DiskTest {
  private final Queue<IOException> refusals =
      new ArrayDeque<>(List.of(new AccessDeniedException("a"), new FileSystemException("a")));

  private void change() throws IOException {
    if (!refusals.isEmpty()) {
      throw refusals.remove();
    }
  }

  @Test
  void aChangeWaitsForTheFile() throws IOException {
    Disk.whenFree(Duration.ofMinutes(1), this::change);
    assertThat(refusals).isEmpty();
  }

  @Test
  void itWaitsNeitherPastItsPatienceNorForAnotherCause() {
    assertThatThrownBy(() -> Disk.whenFree(Duration.ZERO, this::change))
        .isInstanceOf(AccessDeniedException.class);
    refusals.add(new NoSuchFileException("a"));
    assertThatThrownBy(() -> Disk.whenFree(Duration.ofMinutes(1), this::change))
        .isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void aFileThatAReaderHasMappedIsReplaced(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("weights"), "old");
    Arena reader = Arena.ofShared();
    try (FileChannel channel = FileChannel.open(file)) {
      channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), reader);
    }
    CompletableFuture<Void> closed =
        CompletableFuture.runAsync(
            reader::close, CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS));

    Disk.write(file, "new");

    closed.join();
    assertThat(file).hasContent("new");
  }

  @Test
  void aFailureWithNoReasonIsStillNamed() {
    assertThat(Disk.cannotWrite("run", new DirectoryNotEmptyException("run/checkpoint")))
        .hasMessageContainingAll("DirectoryNotEmpty", "run/checkpoint");
  }
}
