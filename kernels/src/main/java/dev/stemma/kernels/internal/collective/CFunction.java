package dev.stemma.kernels.internal.collective;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.function.IntFunction;

/** A C function whose result is a status, 0 for success. */
record CFunction(String name, MethodHandle handle, IntFunction<String> meaning) {
  static CFunction of(SymbolLookup library, String name, MemoryLayout... parameters) {
    FunctionDescriptor type = FunctionDescriptor.of(ValueLayout.JAVA_INT, parameters);
    MethodHandle exact = Linker.nativeLinker().downcallHandle(library.findOrThrow(name), type);
    return new CFunction(name, exact.asSpreader(Object[].class, parameters.length), _ -> "");
  }

  /** Calls a function of one argument that returns a string which the library owns. */
  static String text(SymbolLookup library, String name, MemoryLayout parameter, Object argument) {
    FunctionDescriptor type = FunctionDescriptor.of(ValueLayout.ADDRESS, parameter);
    MethodHandle handle = Linker.nativeLinker().downcallHandle(library.findOrThrow(name), type);
    try {
      MemorySegment text = (MemorySegment) handle.invoke(argument);
      return text.address() == 0 ? "" : text.reinterpret(Integer.MAX_VALUE).getString(0).strip();
    } catch (Throwable e) {
      throw new AssertionError("C throws nothing", e);
    }
  }

  /** With words for a status, which follow its number in a failure's message. */
  CFunction explainedBy(IntFunction<String> words) {
    return new CFunction(name, handle, words);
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
      throw failure(name + " failed with status " + status + "." + meaning.apply(status));
    }
  }
}
