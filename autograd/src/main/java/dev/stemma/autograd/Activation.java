package dev.stemma.autograd;

import dev.stemma.tensor.spi.Unary;

/** The function that ends a layer. */
public enum Activation {
  /** The identity. */
  NONE(Unary.IDENTITY),
  /** The exact form, with the error function. */
  GELU(Unary.GELU),
  /** max(0, x). */
  RELU(Unary.RELU),
  /** With PyTorch's default slope below zero, 0.01. */
  LEAKY_RELU(Unary.LEAKY_RELU_HUNDREDTH),
  /** The hyperbolic tangent, between -1 and 1. */
  TANH(Unary.TANH),
  /** 1 / (1 + exp(-x)), between 0 and 1. */
  SIGMOID(Unary.SIGMOID),
  /** x · sigmoid(x), also called swish. */
  SILU(Unary.SILU),
  /** GPT-2's approximation of GELU. */
  GELU_TANH(Unary.GELU_TANH),
  /** With slope 0.1 below zero, as the parser and the segmenter have it. */
  LEAKY_RELU_TENTH(Unary.LEAKY_RELU);

  /** What a device applies in the last pass of a product. */
  final Unary fused;

  Activation(Unary fused) {
    this.fused = fused;
  }
}
