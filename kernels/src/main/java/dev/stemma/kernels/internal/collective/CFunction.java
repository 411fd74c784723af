package dev.stemma.kernels.internal.collective;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;

/** A C function whose result is a status, 0 for success. */
record CFunction(String name, MethodHandle handle) {
  static CFunction of(SymbolLookup library, String name, MemoryLayout... parameters) {
    FunctionDescriptor type = FunctionDescriptor.of(ValueLayout.JAVA_INT, parameters);
    MethodHandle exact = Linker.nativeLinker().downcallHandle(library.findOrThrow(name), type);
    return new CFunction(name, exact.asSpreader(Object[].class, parameters.length));
  }

  static UncheckedIOException failure(String message) {
    return new UncheckedIOException(message, new IOException(message));
  }

  void call(Object... arguments) {
    int status;
    try {
      status = (int) handle.invokeExact(arguments);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new AssertionError("C throws nothing", e);
    }
    if (status != 0) {
      throw failure(name + " failed with status " + status + ".");
    }
  }
}
