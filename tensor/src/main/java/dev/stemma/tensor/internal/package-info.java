/** The choice of a device, profiling and file formats. Not for use outside Stemma. */
@NullMarked
package dev.stemma.tensor.internal;

import org.jspecify.annotations.NullMarked;
