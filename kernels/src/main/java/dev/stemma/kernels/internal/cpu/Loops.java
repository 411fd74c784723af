package dev.stemma.kernels.internal.cpu;

import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.LoopEmitter;
import dev.stemma.kernels.internal.cpu.loop.LoopInterpreter;
import dev.stemma.kernels.internal.cpu.loop.LoopTrial;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The loops of one target, which all threads and devices share. */
public final class Loops {
  /** Describes a loop. Equal ones describe the same. */
  interface Description {
    Loop loop();
  }

  public final VectorOps ops;
  final ColumnSoftmax softmax;

  private final LoopEmitter emitter;
  private final Consumer<String> warnings;
  private final Map<Description, Routine> compiled = new ConcurrentHashMap<>();

  /**
   * Makes and tries the loops that every model needs.
   *
   * @throws KernelFailure if one of them fails
   */
  public Loops(LoopEmitter emitter, Consumer<String> warnings) {
    this.warnings = warnings;
    this.emitter = emitter;
    ops = new VectorOps(emitter);
    softmax = new ColumnSoftmax(emitter, ops);
  }

  /** Any other loop is made and tried when it is first needed. */
  Routine get(Description description) {
    Routine known = compiled.get(description);
    return known != null ? known : compiled.computeIfAbsent(description, d -> compile(d.loop()));
  }

  private Routine compile(Loop loop) {
    try {
      return LoopTrial.compile(emitter, loop);
    } catch (KernelFailure e) {
      warnings.accept("Interpreting '" + loop.name + "', which is slow: " + e.getMessage() + ".");
      return LoopInterpreter.of(loop);
    }
  }
}
