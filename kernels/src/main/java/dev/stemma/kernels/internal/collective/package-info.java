/** Sums over processes: MPI for the host, and NCCL for GPUs. Neither is loaded until it is used. */
@NullMarked
package dev.stemma.kernels.internal.collective;

import org.jspecify.annotations.NullMarked;
