/** The fast devices, which {@code Device.open} finds, and GPU kernels of one's own. */
@NullMarked
package dev.stemma.kernels;

import org.jspecify.annotations.NullMarked;
