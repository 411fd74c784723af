package dev.stemma.nn;

import dev.stemma.autograd.Var;

/** A layer or a function from one value to another, such as {@code Var::relu}. */
@FunctionalInterface
public interface Transform {
  /** The result for x, in its step. */
  Var forward(Var x);
}
