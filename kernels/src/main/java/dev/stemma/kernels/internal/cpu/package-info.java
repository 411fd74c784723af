/** The CPU device, on all cores. docs/contributing/cpu-kernels.md explains its design. */
@NullMarked
package dev.stemma.kernels.internal.cpu;

import org.jspecify.annotations.NullMarked;
