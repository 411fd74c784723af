/** What the generated code of every processor shares: its drivers and its trials. */
@NullMarked
package dev.stemma.kernels.internal.cpu.generated;

import org.jspecify.annotations.NullMarked;
