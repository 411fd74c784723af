/** Loops as descriptions that name no processor, and what all their emitters share. */
@NullMarked
package dev.stemma.kernels.internal.cpu.loop;

import org.jspecify.annotations.NullMarked;
