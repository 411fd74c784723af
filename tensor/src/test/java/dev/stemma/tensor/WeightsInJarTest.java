package dev.stemma.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WeightsInJarTest {
  private static final String NAME = "model/weights.safetensors";

  private final Device device = Device.open(DeviceOptions.defaults().withName("reference"));
  private final Scope scope = device.scope();

  @TempDir Path folder;

  @AfterEach
  void close() {
    device.close();
  }

  @ParameterizedTest
  @CsvSource({"false,false", "false,true", "true,false", "true,true"})
  void areReadHoweverTheJarWasPacked(boolean otherDeflated, boolean deflated) throws IOException {
    assertThat(read(jar(otherDeflated, deflated))).containsExactly(1, 2, 3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneChangedByteIsNoticed(boolean otherDeflated) throws IOException {
    Path jar = jar(otherDeflated, false);
    byte[] bytes = Files.readAllBytes(jar);
    bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf("PK\1\2") - 1] ^= 1;
    Files.write(jar, bytes);

    assertThatThrownBy(() -> read(jar))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("its bytes in " + jar + " are damaged");
  }

  private float[] read(Path jar) throws IOException {
    try (FileSystem files = FileSystems.newFileSystem(jar);
        NamedTensors weights = Safetensors.open(files.getPath(NAME))) {
      Tensor read = scope.empty(3);
      weights.read("w", read);
      return read.toArray();
    }
  }

  private Path jar(boolean otherDeflated, boolean deflated) throws IOException {
    Path weights = folder.resolve("weights");
    Safetensors.write(weights, Map.of("w", scope.of(new float[] {1, 2, 3}, 3)));
    Path jar = folder.resolve("a model.jar");
    try (var out = new ZipOutputStream(Files.newOutputStream(jar))) {
      add(out, "other", new byte[] {7}, otherDeflated);
      add(out, NAME, Files.readAllBytes(weights), deflated);
    }
    return jar;
  }

  private static void add(ZipOutputStream out, String name, byte[] bytes, boolean deflated)
      throws IOException {
    ZipEntry entry = new ZipEntry(name);
    if (!deflated) {
      CRC32 sum = new CRC32();
      sum.update(bytes);
      entry.setMethod(ZipEntry.STORED);
      entry.setSize(bytes.length);
      entry.setCrc(sum.getValue());
    }
    out.putNextEntry(entry);
    out.write(bytes);
  }
}
