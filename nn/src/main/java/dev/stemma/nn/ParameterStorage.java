package dev.stemma.nn;

import dev.stemma.autograd.PackedWeight;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One parameter's values. They lie alone, in the type that the checkpoint has, until someone asks
 * for them in fp32. A tensor that was handed out never moves, so that is also when those that may
 * be trained are laid side by side, for an optimiser to update many in one call. A frozen weight
 * whose packed form holds all of it is kept in that form alone.
 */
final class ParameterStorage {
  static final int ALIGNMENT = 64;

  private final Parameter parameter;
  private final Parameters owner;
  private final Scope own;
  private @Nullable Tensor stored;
  private @Nullable Tensor buffer;
  private long firstElement;
  private volatile @Nullable Tensor floats;
  private volatile @Nullable PackedWeight packed;

  ParameterStorage(Parameter parameter) {
    this.parameter = parameter;
    this.owner = parameter.owner();
    this.own = owner.device().lastingScope();
  }

  /** Where new values of this type go. */
  Tensor toFill(ElementType type) {
    if (stored == null) {
      stored = own.allocate(type, parameter.stackedShape());
    }
    return stored.type() == type && floats == null ? stored : floats();
  }

  /** The values in any type, for an operation that converts only what it reads. */
  Tensor asStored() {
    owner.requireFilled();
    return stored == null ? floats() : stored;
  }

  Tensor floats() {
    if (floats == null) {
      owner.requireFilled();
      owner.locked(this::widen);
    }
    return Objects.requireNonNull(floats);
  }

  /** The values in fp32, in memory of the scope if they are not held so. */
  Tensor floatsIn(Scope scope) {
    owner.requireFilled();
    boolean staysPut =
        owner.isFrozen() ? !parameter.isLinear : parameter.kind == Parameter.Kind.TABLE;
    if (floats != null || (staysPut && asStored().type() == ElementType.F32)) {
      return floats();
    }
    Tensor copy = scope.empty(parameter.stackedShape());
    owner.locked(() -> copyTo(copy));
    return copy;
  }

  PackedWeight packed() {
    if (packed == null) {
      owner.locked(this::pack);
    }
    return Objects.requireNonNull(packed);
  }

  /** What {@link #floats} is a region of. */
  Tensor buffer() {
    floats();
    return Objects.requireNonNull(buffer);
  }

  long firstElement() {
    floats();
    return firstElement;
  }

  void makeReadOnly() {
    if (stored != null) {
      stored.makeReadOnly();
    }
  }

  void close() {
    own.close();
  }

  private void pack() {
    if (packed == null) {
      packed = owner.pack(parameter.parts.getFirst().name, asStored());
      if (packed.isExact() && parameter.isLinear && floats == null) {
        own.close();
        stored = null;
      }
    }
  }

  private void widen() {
    if (floats != null) {
      return;
    }
    if (!owner.isFrozen() && parameter.kind != Parameter.Kind.TABLE) {
      gather(
          owner.declared().stream()
              .filter(each -> each.kind == parameter.kind && each.storage().floats == null)
              .toList());
    } else if (stored != null && stored.type() == ElementType.F32) {
      buffer = stored;
      lend(stored);
    } else {
      moveTo(owner.scope().empty(parameter.stackedShape()), 0);
    }
  }

  /** Each buffer is as long as a kernel can count, so a model may be longer. */
  private void gather(List<Parameter> all) {
    for (int first = 0, end = 0; first < all.size(); first = end) {
      long size = aligned(all.get(end++));
      while (end < all.size() && size + aligned(all.get(end)) <= owner.longestBuffer) {
        size += aligned(all.get(end++));
      }
      Tensor flat = owner.scope().filled(0, Math.toIntExact(size));
      long offset = 0;
      for (Parameter each : all.subList(first, end)) {
        each.storage().moveTo(flat, offset);
        offset += aligned(each);
      }
    }
  }

  private void moveTo(Tensor flat, long offset) {
    buffer = flat;
    firstElement = offset;
    Tensor moved = copyTo(flat.region(offset, parameter.stackedShape()).detached());
    if (owner.isFrozen()) {
      moved.makeReadOnly(); // Another thread may be reading what is stored, so that stays.
    } else {
      own.close();
      stored = moved;
    }
    lend(moved);
  }

  private void lend(Tensor values) {
    values.requireGradient(parameter::gradientIfTrainable);
    floats = values;
  }

  private Tensor copyTo(Tensor to) {
    Tensor from = stored;
    if (from == null) {
      Objects.requireNonNull(packed).unpack(to);
    } else if (from.type() == ElementType.F32) {
      to.copyFrom(from);
    } else {
      Backend.of(to.device()).dequantize(from, null, to);
    }
    return to;
  }

  private static long aligned(Parameter parameter) {
    return Math.ceilDiv(parameter.size(), ALIGNMENT) * ALIGNMENT;
  }
}
