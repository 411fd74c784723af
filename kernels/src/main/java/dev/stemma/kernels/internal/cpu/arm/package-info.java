/** Writes the innermost loops as machine code for AArch64. */
@NullMarked
package dev.stemma.kernels.internal.cpu.arm;

import org.jspecify.annotations.NullMarked;
