package dev.stemma.kernels;

import dev.stemma.tensor.Scope;
import dev.stemma.tensor.internal.reference.ReferenceDevice;
import dev.stemma.tensor.spi.Backend;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * One use of an operation, which must leave the same elements on any device as on the reference.
 *
 * @param name starts with the operation's
 * @param body makes its tensors and calls the operation
 */
public record DeviceCase(String name, BiConsumer<Backend, Operands> body) {
  /**
   * Throws an AssertionError unless inputs, outputs and guards all match the reference's.
   *
   * @param tolerance relative to an element's magnitude plus its tensor's mean magnitude
   */
  public void check(Backend device, double tolerance) {
    check(device, ReferenceDevice::new, tolerance);
  }

  /** The same against another reference. */
  public void check(Backend device, Supplier<Backend> references, double tolerance) {
    try (Backend reference = references.get();
        Scope referenceScope = reference.scope();
        Scope scope = device.scope()) {
      run(device, scope).assertCloseTo(run(reference, referenceScope), tolerance);
    } catch (AssertionError e) {
      throw new AssertionError(name + ": " + e.getMessage(), e);
    }
  }

  /** The bits that the case leaves in each of its tensors. */
  public List<int[]> bits(Backend device) {
    try (Scope scope = device.scope()) {
      return run(device, scope).bits();
    }
  }

  private Operands run(Backend device, Scope scope) {
    Operands operands = new Operands(scope, name.hashCode());
    body.accept(device, operands);
    return operands;
  }

  @Override
  public String toString() {
    return name;
  }
}
