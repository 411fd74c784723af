/**
 * The kernels in Java's Vector API, for Arm and wherever generated code cannot run.
 *
 * <p>No vector is passed to or returned from a method of ours. If the compiler declined to inline
 * that method, every vector would become an object on the heap.
 */
@NullMarked
package dev.stemma.kernels.internal.cpu.portable;

import org.jspecify.annotations.NullMarked;
