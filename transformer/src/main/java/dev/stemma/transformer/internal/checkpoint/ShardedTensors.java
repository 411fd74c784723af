package dev.stemma.transformer.internal.checkpoint;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Tensor;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Several weight files, seen as one. */
final class ShardedTensors implements NamedTensors {
  private final ShardIndex index;
  private final Map<String, NamedTensors> shards = new HashMap<>();

  private ShardedTensors(ShardIndex index) {
    this.index = index;
  }

  static NamedTensors open(ShardIndex index, WeightsFormat format) {
    ShardedTensors all = new ShardedTensors(index);
    try {
      for (String shard : index.shards()) {
        all.shards.put(shard, format.open(index.file().resolveSibling(shard)));
      }
      all.names().forEach(all::shape); // Refuses a shard that lacks what the index promises.
      return all;
    } catch (RuntimeException e) {
      all.close();
      throw e;
    }
  }

  @Override
  public String origin() {
    return index.file().toString();
  }

  @Override
  public Set<String> names() {
    return index.shardOf().keySet();
  }

  @Override
  public int[] shape(String name) {
    return holderOf(name).shape(name);
  }

  @Override
  public ElementType type(String name) {
    return holderOf(name).type(name);
  }

  @Override
  public void read(String name, Tensor into) {
    holderOf(name).read(name, into);
  }

  private NamedTensors holderOf(String name) {
    NamedTensors shard = shards.get(index.shardOf().get(name));
    if (shard == null) {
      throw new InvalidInputException(
          origin()
              + ": lists no tensor '"
              + name
              + "'. Use the weights that belong to this model.");
    }
    return shard;
  }

  @Override
  public void close() {
    shards.values().forEach(NamedTensors::close);
  }
}
