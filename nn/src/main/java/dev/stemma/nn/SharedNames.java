package dev.stemma.nn;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** A checkpoint with each shared weight under its first name, whichever names the file gives it. */
final class SharedNames implements NamedTensors {
  private final NamedTensors file;
  private final Map<String, String> inFile = new LinkedHashMap<>();

  SharedNames(NamedTensors file, Map<String, String> firstNames, Device device) {
    this.file = file;
    for (String name : file.names()) {
      String other = inFile.putIfAbsent(firstNames.getOrDefault(name, name), name);
      if (other != null && !Arrays.equals(values(name, device), values(other, device))) {
        throw new InvalidInputException(
            "%s: %s and %s differ, but the model shares one weight between them"
                .formatted(origin(), other, name));
      }
    }
  }

  @Override
  public String origin() {
    return file.origin();
  }

  @Override
  public Set<String> names() {
    return inFile.keySet();
  }

  @Override
  public int[] shape(String name) {
    return file.shape(inFile.getOrDefault(name, name));
  }

  @Override
  public ElementType type(String name) {
    return file.type(inFile.getOrDefault(name, name));
  }

  @Override
  public void read(String name, Tensor into) {
    file.read(inFile.getOrDefault(name, name), into);
  }

  @Override
  public void close() {}

  private float[] values(String name, Device device) {
    try (Scope scope = device.lastingScope()) {
      Tensor values = scope.empty(file.shape(name));
      file.read(name, values);
      return values.toArray();
    }
  }
}
