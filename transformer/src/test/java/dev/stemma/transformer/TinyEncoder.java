package dev.stemma.transformer;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A tiny checkpoint that bench/peers/encoder_fixtures.py made, with what PyTorch computes on it.
 */
record TinyEncoder(String family) {
  static final List<String> FAMILIES =
      List.of(
          "bert",
          "distilbert",
          "electra",
          "modernbert",
          "mpnet",
          "roberta",
          "xlm-roberta",
          "xlnet",
          "xlnet-clamped");

  static Path resource(String name) {
    try {
      return Path.of(Objects.requireNonNull(TinyEncoder.class.getResource("/" + name)).toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  static Device device(String name) {
    return Device.open(DeviceOptions.defaults().withName(name));
  }

  Path folder() {
    return resource("encoders/" + family);
  }

  Encoder load(Device device, EncoderOptions options) {
    return Encoder.load(device, folder(), options);
  }

  void copyTo(Path target) throws IOException {
    try (Stream<Path> files = Files.list(folder())) {
      for (Path file : files.toList()) {
        Files.copy(file, target.resolve(file.getFileName()));
      }
    }
  }

  NamedTensors expectations() {
    return Safetensors.open(folder().resolve("expected.safetensors"));
  }

  float[] expected(String name) {
    try (Device device = device("reference");
        Scope scope = device.scope();
        NamedTensors expectations = expectations()) {
      return read(scope, expectations, name).toArray();
    }
  }

  static Tensor read(Scope scope, NamedTensors source, String name) {
    Tensor tensor = scope.empty(source.shape(name));
    source.read(name, tensor);
    return tensor;
  }

  int[][] sequences() {
    return sequences("ids");
  }

  int[][] sequences(String name) {
    float[] ids = expected(name);
    List<int[]> sequences = new ArrayList<>();
    int start = 0;
    for (float length : expected("lengths")) {
      int end = start + (int) length;
      sequences.add(IntStream.range(start, end).map(i -> (int) ids[i]).toArray());
      start = end;
    }
    return sequences.toArray(int[][]::new);
  }

  /** NaN if any cell is, and NaN is below no tolerance. */
  static float largestDifference(float[] actual, float[] expected) {
    if (actual.length != expected.length) {
      throw new AssertionError(actual.length + " cells, not " + expected.length);
    }
    float largest = 0;
    for (int i = 0; i < actual.length; i++) {
      largest = Math.max(largest, Math.abs(actual[i] - expected[i]));
    }
    return largest;
  }
}
