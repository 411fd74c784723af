package dev.stemma.kernels.internal.cpu.loop;

import dev.stemma.kernels.internal.cpu.loop.LoopStep.Kind;
import java.util.BitSet;

/**
 * Numbers the registers of a loop's values, but for the uniform ones. A slot is free again after
 * its value's last use, and a reduction keeps one throughout. A result may share the slot of its
 * first operand, and of no other.
 */
public final class Slots {
  private final int[] slots;
  private final BitSet taken = new BitSet();
  private int count = 1;

  public Slots(Loop loop) {
    slots = new int[loop.steps.size()];
    int[] lastUse = new int[slots.length];
    for (LoopStep step : loop.steps) {
      for (LoopStep operand : step.operands()) {
        lastUse[operand.place()] = step.place();
      }
      if (step.kind() == Kind.REDUCE) {
        take(step);
      }
    }
    for (LoopStep step : loop.steps) {
      BitSet freed = new BitSet();
      for (LoopStep operand : step.operands()) {
        if (!operand.isUniform() && lastUse[operand.place()] == step.place()) {
          freed.set(of(operand));
        }
      }
      if (lastUse[step.place()] > 0 && !step.isUniform()) {
        LoopStep first = step.operands().isEmpty() ? null : step.operands().getFirst();
        if (first != null && !first.isUniform() && freed.get(of(first))) {
          taken.clear(of(first));
        }
        take(step);
        freed.clear(of(step));
      }
      taken.andNot(freed);
    }
  }

  private void take(LoopStep step) {
    slots[step.place()] = taken.nextClearBit(0);
    taken.set(of(step));
    count = Math.max(count, taken.length());
  }

  public int of(LoopStep step) {
    return slots[step.place()];
  }

  public int count() {
    return count;
  }
}
