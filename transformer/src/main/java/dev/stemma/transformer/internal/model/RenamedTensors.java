package dev.stemma.transformer.internal.model;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Tensor;
import java.util.Map;
import java.util.Set;

/** Some of a checkpoint's tensors, under other names. */
class RenamedTensors implements NamedTensors {
  private final NamedTensors source;
  private final Map<String, String> sourceNames;

  RenamedTensors(NamedTensors source, Map<String, String> sourceNames) {
    this.source = source;
    this.sourceNames = sourceNames;
  }

  final String sourceName(String name) {
    return sourceNames.getOrDefault(name, name);
  }

  @Override
  public String origin() {
    return source.origin();
  }

  @Override
  public Set<String> names() {
    return sourceNames.keySet();
  }

  @Override
  public int[] shape(String name) {
    return source.shape(sourceName(name));
  }

  @Override
  public ElementType type(String name) {
    return source.type(sourceName(name));
  }

  @Override
  public void read(String name, Tensor into) {
    source.read(sourceName(name), into);
  }

  @Override
  public void close() {
    source.close();
  }
}
