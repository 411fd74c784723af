package dev.stemma.nn;

import dev.stemma.nn.Parameter.Part;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** A checkpoint as a model sees it: each shared weight is under its first name. */
final class SavedWeights {
  private static final int MOST_PROBLEMS_SHOWN = 8;

  private final NamedTensors file;
  private final Device device;
  private final Map<String, String> inFile = new LinkedHashMap<>();

  SavedWeights(NamedTensors file, Map<String, String> firstNames, Device device) {
    this.file = file;
    this.device = device;
    for (String name : file.names()) {
      String other = inFile.putIfAbsent(firstNames.getOrDefault(name, name), name);
      if (other != null && !Arrays.equals(values(name), values(other))) {
        throw new InvalidInputException(
            "%s: %s and %s differ, but the model shares one weight between them"
                .formatted(file.origin(), other, name));
      }
    }
  }

  void requireFit(List<Part> parts, Predicate<String> mayBeUnused, Predicate<String> mayBeMissing) {
    List<String> missing = new ArrayList<>();
    List<String> misshapen = new ArrayList<>();
    Set<String> others = new LinkedHashSet<>(inFile.keySet());
    for (Part part : parts) {
      String expected = Arrays.toString(part.parameter().partShape());
      if (others.remove(part.name)) {
        String found = Arrays.toString(file.shape(nameInFile(part.name)));
        if (!found.equals(expected)) {
          misshapen.add(part.name + " is " + found + ", not " + expected);
        }
      } else if (!mayBeMissing.test(part.name)) {
        missing.add(part.name);
      }
    }
    List<String> unused = others.stream().filter(mayBeUnused.negate()).toList();
    String problems =
        listed("missing", missing) + listed("misshapen", misshapen) + listed("unused", unused);
    if (!problems.isEmpty()) {
      throw new InvalidInputException(
          file.origin()
              + ": the weights do not fit the model. Check that they belong with its configuration."
              + problems);
    }
  }

  boolean has(String name) {
    return inFile.containsKey(name);
  }

  /** The narrowest type that holds what the file has, and that the device can compute from. */
  ElementType typeOf(Parameter parameter) {
    List<ElementType> types =
        parameter.parts.stream()
            .map(part -> has(part.name) ? file.type(nameInFile(part.name)) : ElementType.F32)
            .distinct()
            .toList();
    boolean isReadNarrow =
        parameter.isLinear
            || (parameter.kind == Parameter.Kind.TABLE
                && !device.traits().asynchronous()); // Its rows are widened on the host.
    return types.size() > 1
            || (types.contains(ElementType.I8) ? !Backend.of(device).hasInt8() : !isReadNarrow)
        ? ElementType.F32
        : types.getFirst();
  }

  void read(String name, Tensor into) {
    file.read(nameInFile(name), into);
  }

  private String nameInFile(String name) {
    return inFile.getOrDefault(name, name);
  }

  private float[] values(String name) {
    try (Scope scope = device.lastingScope()) {
      Tensor values = scope.empty(file.shape(name));
      file.read(name, values);
      return values.toArray();
    }
  }

  private static String listed(String heading, List<String> items) {
    if (items.isEmpty()) {
      return "";
    }
    int shown = Math.min(items.size(), MOST_PROBLEMS_SHOWN);
    String more = shown < items.size() ? "; and " + (items.size() - shown) + " more" : "";
    return "\n  " + heading + ": " + String.join("; ", items.subList(0, shown)) + more;
  }
}
