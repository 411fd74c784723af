package dev.stemma.tensor;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * For a device that multiplies in bf16: the copies that belong to an fp32 tensor, and end with it.
 * A layer's input, weight and gradient each enter two products, and are rounded only once, often by
 * the kernel that writes them. The device calls these under its lock.
 */
public final class RoundedCopies {
  /** A copy's rows are whole 16 bytes, as tensor cores like them. */
  private static final int GROUP = 8;

  private record Copy(Tensor source, Tensor rounded) {
    boolean isDense() {
      return source.rows() == 1 || source.columns() % GROUP == 0;
    }

    boolean overlaps(Tensor x) {
      return source.address() < end(x) && x.address() < end(source);
    }

    @Nullable Tensor partFor(Tensor x) {
      long first = (x.address() - source.address()) / Float.BYTES;
      if (first == 0 && x.size() == source.size() && x.columns() == source.columns()) {
        return rounded;
      }
      boolean isWithin = first >= 0 && end(x) <= end(source);
      return isWithin && isDense() && first % GROUP == 0 && x.columns() % GROUP == 0
          ? rounded.region(first, x.rows(), x.columns())
          : null;
    }
  }

  private final List<Copy> owned = new ArrayList<>();
  private final List<Copy> current = new ArrayList<>();

  RoundedCopies() {}

  /** x as BF16 [rows, columns padded to a multiple of 8], if it has not changed since. */
  public static @Nullable Tensor find(Tensor x) {
    return among(x.block().copies().current, x);
  }

  /** The place of that copy, which the caller fills next. It replaces copies of its parts. */
  public static Tensor renew(Tensor x) {
    RoundedCopies copies = x.block().copies();
    Tensor rounded = among(copies.owned, x);
    if (rounded == null) {
      rounded = x.block().companion(x.rows(), Math.ceilDiv(x.columns(), GROUP) * GROUP);
      Copy made = new Copy(x, rounded);
      for (Copy old : List.copyOf(copies.owned)) {
        if (made.partFor(old.source) != null) {
          copies.owned.remove(old);
          copies.current.removeIf(copy -> copy.rounded.block().equals(old.rounded.block()));
          old.rounded.block().recycle();
        }
      }
      copies.owned.add(made);
    }
    copies.current.add(new Copy(x, rounded));
    return rounded;
  }

  /** Whether a part of x has ever had a copy. */
  public static boolean isWanted(Tensor x) {
    return x.block().copies().owned.stream().anyMatch(copy -> copy.overlaps(x));
  }

  /** Tells that x is being written. */
  public static void forget(Tensor x) {
    x.block().copies().current.removeIf(copy -> copy.overlaps(x));
  }

  void recycle() {
    owned.forEach(copy -> copy.rounded.block().recycle());
  }

  private static @Nullable Tensor among(List<Copy> copies, Tensor x) {
    for (Copy copy : copies) {
      Tensor part = copy.partFor(x);
      if (part != null) {
        return part;
      }
    }
    return null;
  }

  private static long end(Tensor x) {
    return x.address() + x.size() * x.type().bytes();
  }
}
