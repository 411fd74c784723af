/** Writing files safely: folders that change in one step, checksums, and records as JSON. */
@NullMarked
package dev.stemma.tensor.internal.files;

import org.jspecify.annotations.NullMarked;
