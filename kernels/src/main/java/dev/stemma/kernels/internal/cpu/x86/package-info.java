/** Writes x86-64 machine code, and calls it through the foreign function API. */
@NullMarked
package dev.stemma.kernels.internal.cpu.x86;

import org.jspecify.annotations.NullMarked;
