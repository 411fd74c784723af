package dev.stemma.transformer.internal.checkpoint;

import dev.stemma.tensor.internal.storage.FormatException;
import dev.stemma.tensor.internal.storage.StoredTensor;
import dev.stemma.tensor.internal.storage.StoredType;
import dev.stemma.transformer.internal.checkpoint.Pickled.Dictionary;
import dev.stemma.transformer.internal.checkpoint.Pickled.Storage;
import dev.stemma.transformer.internal.checkpoint.Pickled.View;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What {@code torch.save} writes for a dictionary of tensors: a pickle, and its storages apart. */
public final class TorchFile {
  private static final String PICKLE = "data.pkl";
  private static final String OLDER_MAGIC = "1950a86a20f9469cfc6c";
  private static final int PROTOCOL_OPCODE = 0x80;
  // Tied weights appear two or three times. Much more is a small file posing as a huge model.
  private static final int MOST_SHARING = 8;

  private TorchFile() {}

  /** The tensors of a whole file. */
  public static Map<String, StoredTensor> parse(MemorySegment file) throws FormatException {
    Map<String, StoredTensor> tensors = ZipDirectory.isZip(file) ? zip(file) : older(file);
    double bytes =
        tensors.values().stream()
            .filter(tensor -> tensor.type().isReadable())
            .mapToDouble(tensor -> (double) tensor.size() * tensor.type().bytes())
            .sum();
    if (bytes > (double) MOST_SHARING * file.byteSize()) {
      throw new FormatException("the tensors are many times larger than the file that holds them");
    }
    return tensors;
  }

  /** Since PyTorch 1.6: a zip archive of FOLDER/data.pkl and FOLDER/data/KEY. */
  private static Map<String, StoredTensor> zip(MemorySegment file) throws FormatException {
    Map<String, MemorySegment> entries = new HashMap<>();
    ZipDirectory.read(file)
        .forEach((name, bytes) -> entries.put(name.substring(name.indexOf('/') + 1), bytes));
    MemorySegment pickle = entries.get(PICKLE);
    if (pickle == null) {
      throw new FormatException("the zip archive has no " + PICKLE);
    }
    MemorySegment order = entries.get("byteorder");
    if (order != null && new ByteCursor(order, 0).text(3).equals("big")) {
      throw new FormatException("the cells are big-endian");
    }
    return tensors(
        new Unpickler(new ByteCursor(pickle, 0)).read(), key -> entries.get("data/" + key));
  }

  /** Before that: five pickles in a row, then each storage's length and cells. */
  private static Map<String, StoredTensor> older(MemorySegment file) throws FormatException {
    ByteCursor in = new ByteCursor(file, 0);
    if (new ByteCursor(file, 0).unsigned(1) != PROTOCOL_OPCODE
        || !(new Unpickler(in).read() instanceof Pickled.Whole magic)
        || !magic.value().toString(16).equals(OLDER_MAGIC)) {
      throw new FormatException("this is not a file that torch.save wrote");
    }
    new Unpickler(in).read(); // The format's version, which has never changed.
    new Unpickler(in).read(); // The writer's platform. Cells are little-endian on all.
    Unpickler main = new Unpickler(in);
    Pickled weights = main.read();
    Map<String, Storage> declared = new HashMap<>();
    main.storages().forEach(storage -> declared.put(storage.key(), storage));

    Map<String, MemorySegment> storages = new HashMap<>();
    for (Pickled key : new Unpickler(in).read().as(Pickled.Sequence.class).items()) {
      Storage storage = declared.get(key.asText());
      if (storage == null || in.unsigned(8) != storage.cells()) {
        throw new FormatException("the storage " + key.asText() + " is not as the pickle says");
      }
      storages.put(storage.key(), in.take(storage.cells() * storage.type().bytes()));
    }
    return tensors(weights, storages::get);
  }

  private static Map<String, StoredTensor> tensors(
      Pickled weights, Function<String, @Nullable MemorySegment> storages) throws FormatException {
    Map<String, StoredTensor> tensors = new LinkedHashMap<>();
    for (Map.Entry<String, Pickled> entry : weights.as(Dictionary.class).entries().entrySet()) {
      if (!(entry.getValue() instanceof View view)) {
        throw new FormatException(
            "'" + entry.getKey() + "' is not a tensor, so this is not a model's state_dict");
      }
      StoredType type = view.storage().type();
      MemorySegment bytes = storages.apply(view.storage().key());
      if (bytes == null || bytes.byteSize() != view.storage().cells() * type.bytes()) {
        throw new FormatException("the cells of '" + entry.getKey() + "' are missing or cut short");
      }
      tensors.put(
          entry.getKey(),
          StoredTensor.strided(
              type, array(view.shape()), array(view.strides()), view.offset(), bytes));
    }
    return tensors;
  }

  private static long[] array(List<Long> counts) {
    return counts.stream().mapToLong(Long::longValue).toArray();
  }
}
