package dev.stemma.transformer.internal.task;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** A checkpoint, with fresh tensors for the names that it lacks and for those that are stale. */
final class AmendedTensors implements NamedTensors {
  private final NamedTensors checkpoint;
  private final Map<String, Tensor> fresh;
  private final Set<String> names;

  AmendedTensors(NamedTensors checkpoint, Map<String, Tensor> offered, Predicate<String> isStale) {
    this.checkpoint = checkpoint;
    fresh = new LinkedHashMap<>(offered);
    fresh.keySet().removeIf(name -> checkpoint.names().contains(name) && !isStale.test(name));
    names = new LinkedHashSet<>(checkpoint.names());
    names.addAll(fresh.keySet());
  }

  @Override
  public String origin() {
    return checkpoint.origin();
  }

  @Override
  public Set<String> names() {
    return names;
  }

  @Override
  public int[] shape(String name) {
    Tensor tensor = fresh.get(name);
    return tensor == null ? checkpoint.shape(name) : tensor.shape();
  }

  @Override
  public ElementType type(String name) {
    return fresh.containsKey(name) ? ElementType.F32 : checkpoint.type(name);
  }

  @Override
  public void read(String name, Tensor into) {
    Tensor tensor = fresh.get(name);
    if (tensor == null) {
      checkpoint.read(name, into);
    } else {
      into.copyFrom(tensor);
    }
  }

  @Override
  public void close() {
    checkpoint.close();
  }
}
