package dev.stemma.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SafetensorsTest {
  @TempDir Path folder;
  private final Device device = Device.open(DeviceOptions.defaults().withName("reference"));
  private final Scope scope = device.scope();

  @AfterEach
  void close() {
    scope.close();
    device.close();
  }

  @Test
  void aFailedWriteLeavesTheOldFileAndNothingElse() throws IOException {
    Path file = folder.resolve("model.safetensors");
    Tensor weight = scope.filled(7, 3);
    Safetensors.write(file, Map.of("w", weight));
    byte[] before = Files.readAllBytes(file);
    scope.release(weight);

    assertThatThrownBy(() -> Safetensors.write(file, Map.of("w", weight)))
        .isInstanceOf(IllegalStateException.class);
    assertThat(file).hasBinaryContent(before);
    assertThat(folder.toFile().list()).containsExactly("model.safetensors");
  }

  @Test
  void keepsCellsShapesAndOrder() {
    float[] many = new float[3 * 100_003];
    for (int i = 0; i < many.length; i++) {
      many[i] = i - 0.5f;
    }
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    tensors.put("z", scope.of(many, 3, 100_003));
    tensors.put("é", scope.of(new float[] {7}));
    tensors.put("a", scope.empty(0, 4));
    Path file = folder.resolve("model.safetensors");
    Safetensors.write(file, tensors);

    try (NamedTensors read = Safetensors.open(file)) {
      assertThat(read.names()).containsExactly("z", "é", "a");
      assertThat(read.shape("z")).containsExactly(3, 100_003);
      assertThat(read.shape("a")).containsExactly(0, 4);
      assertThat(cells(read, "z")).isEqualTo(many);
      assertThat(cells(read, "é")).containsExactly(7);
      assertThatThrownBy(() -> read.read("z", scope.empty(3))).hasMessageContaining("[3, 100003]");
      assertThatThrownBy(() -> read.shape("y")).hasMessageContaining("no tensor 'y'");
    }
  }

  @Test
  void widensHalvesAndRefusesIntegersOnlyWhenRead() throws IOException {
    String header =
        """
        {'h':{'dtype':'F16','shape':[2],'data_offsets':[0,4]},
         'b':{'dtype':'BF16','shape':[2],'data_offsets':[4,8]},
         'i':{'dtype':'I64','shape':[1],'data_offsets':[8,16]}}""";
    try (NamedTensors read = Safetensors.open(file(header, "003c00c1803f20c00100000000000000"))) {
      assertThat(cells(read, "h")).containsExactly(1, -2.5f);
      assertThat(cells(read, "b")).containsExactly(1, -2.5f);
      assertThatThrownBy(() -> cells(read, "i"))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("'i' holds I64");
    }
  }

  @Test
  void readsPastTwoGibibytes() throws IOException {
    Path file =
        file(
            """
            {'hole':{'dtype':'F32','shape':[3,268435456],'data_offsets':[0,3221225472]},
             'last':{'dtype':'F32','shape':[1],'data_offsets':[3221225472,3221225476]}}""",
            "");
    try (FileChannel sparse = FileChannel.open(file, StandardOpenOption.WRITE)) {
      sparse.write(
          ByteBuffer.wrap(HexFormat.of().parseHex("0000803f")), sparse.size() + (3L << 30));
    }
    try (NamedTensors read = Safetensors.open(file)) {
      assertThat(cells(read, "last")).containsExactly(1);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {'a':{'dtype':'F32','shape':[2],'data_offsets':[0,8]}}                 | cut short
          {'a':{'dtype':'F32','shape':[2000000000],'data_offsets':[0,4]}}        | does not fit
          {'a':{'dtype':'F32','shape':[-1,-1],'data_offsets':[0,4]}}             | impossible
          {'a':{'dtype':'F32','shape':[1.5],'data_offsets':[0,4]}}               | whole numbers
          {'a':{'dtype':'F32','shape':[1],'data_offsets':[4,0]}}                 | not a range
          {'a':{'dtype':'F31','shape':[1],'data_offsets':[0,4]}}                 | 'F31' is unknown
          {'a':{'dtype':'F16','shape':[1],'data_offsets':[2,4]}}                 | gap
          {'a':{'dtype':'F16','shape':[1],'data_offsets':[0,2]}}                 | 2 bytes follow
          {'a':1,'a':2}                                                          | Duplicate
          []                                                                     | not a JSON object
          """)
  void refusesABrokenHeaderByName(String header, String cause) throws IOException {
    Path file = file(header, "00000000");
    assertThatThrownBy(() -> Safetensors.open(file))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(file.toString(), cause);
  }

  @Test
  void explainsAFileThatTorchSaved() throws IOException {
    Path file = Files.write(folder.resolve("model.pt"), new byte[] {'P', 'K', 3, 4, 0, 0, 8, 8, 0});
    assertThatThrownBy(() -> Safetensors.open(file))
        .hasMessageContainingAll("torch.save", "save_model");
  }

  @Test
  void explainsAGitLfsPointer() throws IOException {
    Path file =
        Files.writeString(folder.resolve("w"), "version https://git-lfs.github.com/spec/v1");
    assertThatThrownBy(() -> Safetensors.open(file)).hasMessageContaining("git lfs pull");
  }

  private float[] cells(NamedTensors tensors, String name) {
    Tensor into = scope.empty(tensors.shape(name));
    tensors.read(name, into);
    return into.toArray();
  }

  private Path file(String header, String hexData) throws IOException {
    byte[] json = header.replace('\'', '"').getBytes(StandardCharsets.UTF_8);
    byte[] data = HexFormat.of().parseHex(hexData);
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES + json.length + data.length);
    bytes.order(ByteOrder.LITTLE_ENDIAN).putLong(json.length).put(json).put(data);
    return Files.write(folder.resolve("made.safetensors"), bytes.array());
  }
}
