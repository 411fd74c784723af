package dev.stemma.tensor.spi;

import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Tensor;

/**
 * A weight [rows, columns] as {@link Backend#pack} laid it out.
 *
 * @param format that of its elements and its products: any but AUTO
 * @param memory which only that device can read. It may be the weight itself
 */
public record PackedMatrix(Precision format, int rows, int columns, Tensor memory) {}
