package dev.stemma.tensor.internal.storage;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Tensor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Set;

/** The tensors of one memory-mapped file, in whatever format. */
public final class MappedTensors implements NamedTensors {
  private static final int PIECE_CELLS = 1 << 16;

  /** Finds the tensors in a file's bytes. */
  @FunctionalInterface
  public interface Format {
    Map<String, StoredTensor> parse(MemorySegment file) throws FormatException;
  }

  private final Path file;
  private final Arena mapping;
  private final Map<String, StoredTensor> tensors;

  private MappedTensors(Path file, Arena mapping, Map<String, StoredTensor> tensors) {
    this.file = file;
    this.mapping = mapping;
    this.tensors = tensors;
  }

  public static MappedTensors open(Path file, Format format) {
    if (!Files.isRegularFile(file)) {
      throw new InvalidInputException(file + ": there is no such file. Check the path.");
    }
    Arena mapping = Arena.ofShared();
    boolean opened = false;
    try {
      GitLfs.refusePointer(file);
      MemorySegment bytes = FileBytes.of(file, mapping);
      MappedTensors tensors = new MappedTensors(file, mapping, format.parse(bytes));
      opened = true;
      return tensors;
    } catch (FormatException e) {
      throw new InvalidInputException(
          file + ": " + e.getMessage() + ". Download, copy or save the weights again.", e);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + file + ": " + e, e);
    } finally {
      if (!opened) {
        mapping.close();
      }
    }
  }

  @Override
  public String origin() {
    return file.toString();
  }

  @Override
  public Set<String> names() {
    return Collections.unmodifiableSet(tensors.keySet());
  }

  @Override
  public int[] shape(String name) {
    return find(name).shape();
  }

  @Override
  public ElementType type(String name) {
    return find(name).type() == StoredType.BF16 ? ElementType.BF16 : ElementType.F32;
  }

  @Override
  public void read(String name, Tensor into) {
    StoredTensor stored = find(name);
    if (!stored.type().isReadable()) {
      throw new InvalidInputException(
          "%s: '%s' holds %s cells. Save it as F32, F16 or BF16."
              .formatted(file, name, stored.type()));
    }
    if (stored.size() != into.size()) {
      throw new InvalidInputException(
          "%s: '%s' has the shape %s, not %s. Use the weights that belong to this model."
              .formatted(
                  file, name, Arrays.toString(stored.shape()), Arrays.toString(into.shape())));
    }
    float[] piece = {};
    for (long first = 0; first < stored.size(); first += PIECE_CELLS) {
      int cells = (int) Math.min(PIECE_CELLS, stored.size() - first);
      if (piece.length != cells) {
        piece = new float[cells];
      }
      stored.read(first, piece);
      into.region(first, cells).set(piece);
    }
  }

  StoredTensor find(String name) {
    StoredTensor tensor = tensors.get(name);
    if (tensor == null) {
      throw new InvalidInputException(
          file + ": there is no tensor '" + name + "'. Use the weights that belong to this model.");
    }
    return tensor;
  }

  @Override
  public void close() {
    if (mapping.scope().isAlive()) {
      mapping.close();
    }
  }
}
