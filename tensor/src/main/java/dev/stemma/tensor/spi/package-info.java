/** For whoever writes a kernel or a device. Start at {@link dev.stemma.tensor.spi.Backend}. */
@NullMarked
package dev.stemma.tensor.spi;

import org.jspecify.annotations.NullMarked;
