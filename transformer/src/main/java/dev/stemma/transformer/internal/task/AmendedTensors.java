package dev.stemma.transformer.internal.task;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A checkpoint without some of its tensors, and with those of further files. It closes none. */
final class AmendedTensors implements NamedTensors {
  private record Source(NamedTensors file, String name) {}

  private final String origin;
  private final Map<String, Source> sources = new LinkedHashMap<>();

  /** Each of the {@code further} files has its key put before its names. */
  AmendedTensors(NamedTensors checkpoint, Set<String> leftOut, Map<String, NamedTensors> further) {
    origin = checkpoint.origin();
    add("", checkpoint);
    sources.keySet().removeAll(leftOut);
    further.forEach(this::add);
  }

  @Override
  public String origin() {
    return origin;
  }

  @Override
  public Set<String> names() {
    return sources.keySet();
  }

  @Override
  public int[] shape(String name) {
    return source(name).file().shape(source(name).name());
  }

  @Override
  public ElementType type(String name) {
    return source(name).file().type(source(name).name());
  }

  @Override
  public void read(String name, Tensor into) {
    source(name).file().read(source(name).name(), into);
  }

  @Override
  public void close() {}

  private void add(String prefix, NamedTensors file) {
    file.names().forEach(name -> sources.put(prefix + name, new Source(file, name)));
  }

  private Source source(String name) {
    return Objects.requireNonNull(sources.get(name), name);
  }
}
