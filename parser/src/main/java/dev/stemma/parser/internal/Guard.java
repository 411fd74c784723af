package dev.stemma.parser.internal;

import java.util.function.Supplier;

/** Runs work that needs a model, which its owner then cannot close meanwhile. */
public interface Guard {
  /** For a caller who keeps the model open itself. */
  Guard NONE = Supplier::get;

  <T> T run(Supplier<T> work);
}
