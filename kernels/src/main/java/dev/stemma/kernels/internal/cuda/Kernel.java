package dev.stemma.kernels.internal.cuda;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The entries of the PTX files, where each has this name in lower case. */
enum Kernel {
  MAP("map"),
  REDUCE_ALONG("reduce"),
  REDUCE_ACROSS("reduce"),
  LOOKUP("lookup"),
  BIAS_ACTIVATION("bias"),
  BIAS_ACTIVATION_BACKWARD("bias"),
  DROPOUT,
  PAD_ROWS,
  ROUND_TO_BF16,
  SEGMENT_SUM,
  SCATTER_UPLOADS,
  ARGMAX_ROWS,
  TOP_K,
  ADD_NORM,
  ADD_NORM_BACKWARD,
  SOFTMAX_CROSS_ENTROPY,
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

  /** Its file, if it is built for each formula. The others are built once, at the start. */
  final @Nullable String template;

  Kernel() {
    this(null);
  }

  Kernel(@Nullable String template) {
    this.template = template;
  }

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
