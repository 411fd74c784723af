package dev.stemma.kernels.internal.cuda;

import java.util.Locale;

/** The entries of the PTX files, where each has this name in lower case. */
enum Kernel {
  BIAS_ACTIVATION,
  BIAS_ACTIVATION_BACKWARD,
  UNARY_BACKWARD,
  FILL,
  DROPOUT,
  BINARY,
  COPY_STRIDED,
  PAD_ROWS,
  ROUND_TO_BF16,
  SEGMENT_SUM,
  SCATTER_UPLOADS,
  REDUCE_ROWS,
  ARGMAX_ROWS,
  TOP_K,
  ADD_NORM,
  ADD_NORM_BACKWARD,
  SOFTMAX_CROSS_ENTROPY,
  SIGMOID_CROSS_ENTROPY,
  ADD_SQUARES,
  ADAM_W,
  ATTENTION,
  ATTENTION_BACKWARD_QUERIES,
  ATTENTION_BACKWARD_KEYS,
  RELATIVE_TERMS,
  RELATIVE_BACKWARD_QUERIES,
  RELATIVE_BACKWARD_KEYS,
  PAIRWISE_DOTS,
  PAIRWISE_DOTS_BACKWARD,
  GROUPED_DOTS,
  GROUPED_DOTS_BACKWARD,
  GEMM_FP32,
  GEMM_BF16;

  String entryName() {
    return name().toLowerCase(Locale.ROOT);
  }

  /**
   * The size of {@code stages} in gemm_bf16.ptx: 72 KiB, and every card from sm_80 on allows 99.
   */
  int sharedBytes() {
    return this == GEMM_BF16 ? 2 * 4 * 64 * 144 : 0;
  }
}
