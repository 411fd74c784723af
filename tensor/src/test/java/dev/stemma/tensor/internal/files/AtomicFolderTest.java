package dev.stemma.tensor.internal.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AtomicFolderTest {
  @TempDir Path folder;

  @Test
  void newFilesReplaceTheOldAndLeaveOthersAlone() throws IOException {
    write("old", "a.txt", "b.txt");
    Files.writeString(folder.resolve("notes.md"), "mine");

    write("new", "b.txt", "c.txt");

    assertThat(names()).containsExactly("b.txt", "c.txt", "notes.md", "stemma.json");
    assertThat(AtomicFolder.open(folder).resolve("b.txt")).hasContent("new");
  }

  @Test
  void aFullDiskLeavesTheLastGoodState() throws IOException {
    write("old", "a.txt");

    assertThatThrownBy(
            () ->
                AtomicFolder.replace(
                    folder,
                    files -> {
                      put(files.resolve("a.txt"), "ne");
                      throw new UncheckedIOException(new IOException("No space left on device"));
                    }))
        .hasMessageContaining("No space");

    assertThat(names()).containsExactly("a.txt", "stemma.json");
    assertThat(AtomicFolder.open(folder).resolve("a.txt")).hasContent("old");
  }

  @Test
  void aKillBeforeTheRenameLeavesTheOldFiles() throws IOException {
    write("old", "a.txt");
    put(Files.createDirectory(folder.resolve(".writing")).resolve("a.txt"), "ne");

    assertThat(AtomicFolder.open(folder).resolve("a.txt")).hasContent("old");
    write("newer", "a.txt");
    assertThat(names()).containsExactly("a.txt", "stemma.json");
  }

  @Test
  void aKillAfterTheRenameLeavesTheNewFiles() throws IOException {
    write("old", "a.txt", "b.txt");
    AtomicFolder.replace(folder.resolve(".next"), files -> put(files.resolve("a.txt"), "new"));
    Files.delete(folder.resolve("a.txt"));

    assertThat(AtomicFolder.open(folder).resolve("a.txt")).hasContent("new");
    AtomicFolder.settle(folder);
    assertThat(names()).containsExactly("a.txt", "stemma.json");
    assertThat(AtomicFolder.open(folder).resolve("a.txt")).hasContent("new");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"format_version": 4, "anything": []}             | newer than this Stemma's 3
          {"format_version": 0, "sha256": {}}               | no format version 0
          {"format_version": "1", "sha256": {}}             | "format_version" is missing, unknown or wrong
          {"format_version": 1}                             | "sha256" is missing, unknown or wrong
          {"format_version": 1, "sha256": {"../a": "0"}}    | a file lies outside the folder
          {"format_version": 1, "sha256": {"gone": "0"}}    | gone: it is missing
          {"format_version": 1, "sha256": {"a.txt": null}}  | a.txt: damaged
          null                                              | it is empty
          {"format_version": 1,                             | not valid JSON
          """)
  void aBadManifestIsRefused(String manifest, String message) {
    write("old", "a.txt");
    put(folder.resolve("stemma.json"), manifest);

    assertThatThrownBy(() -> AtomicFolder.open(folder))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(folder.toString())
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"b.txt", "c.txt"})
  void aReadingThatAReplacementOvertakesStartsAgain(String newName) {
    write("old", "a.txt", "b.txt");
    AtomicInteger readings = new AtomicInteger();
    Supplier<String> reading =
        () -> {
          Path files = AtomicFolder.open(folder);
          String first = text(files.resolve("a.txt"));
          if (readings.incrementAndGet() == 1) {
            write("new", "a.txt", newName);
          }
          return first + text(files.resolve(first.equals("old") ? "b.txt" : newName));
        };
    List<String> dropped = new ArrayList<>();
    assertThat(AtomicFolder.whileUnchanged(folder, reading, dropped::add)).isEqualTo("newnew");
    assertThat(dropped).isEqualTo(newName.equals("b.txt") ? List.of("oldnew") : List.of());
  }

  private void write(String content, String... names) {
    AtomicFolder.replace(
        folder, files -> Stream.of(names).forEach(n -> put(files.resolve(n), content)));
  }

  private List<String> names() throws IOException {
    return Disk.list(folder).stream().map(file -> file.getFileName().toString()).toList();
  }

  private static void put(Path file, String content) {
    try {
      Files.writeString(file, content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String text(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
