package dev.stemma.tensor.spi;

import dev.stemma.tensor.Tensor;

/**
 * What LayerNorm keeps for its backward pass.
 *
 * @param rows [n, width], with mean 0 and variance 1: before gain and bias
 * @param inverseDeviations [n]: 1 / √(variance + epsilon)
 */
public record Normalized(Tensor rows, Tensor inverseDeviations) {}
