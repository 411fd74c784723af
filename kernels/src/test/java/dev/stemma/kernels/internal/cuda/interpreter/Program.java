package dev.stemma.kernels.internal.cuda.interpreter;

import java.util.List;

/**
 * One kernel, decoded.
 *
 * @param parameterTypes such as {@code u64}; parameter i is in register {@code FIRST_PARAMETER + i}
 * @param constants constant i is in register {@code FIRST_CONSTANT + i}
 * @param sharedBytes those that it declares with a size
 */
public record Program(
    List<String> parameterTypes,
    List<Long> constants,
    List<Instruction> instructions,
    int registers,
    int sharedBytes) {

  /** The first registers. */
  static final List<String> SPECIAL =
      List.of(
          "%laneid",
          "%tid.x",
          "%tid.y",
          "%ntid.x",
          "%ntid.y",
          "%ctaid.x",
          "%ctaid.y",
          "%ctaid.z",
          "%nctaid.x");

  static final int FIRST_PARAMETER = SPECIAL.size();
  static final int FIRST_CONSTANT = FIRST_PARAMETER + 56;
  static final int FIRST_DECLARED = FIRST_CONSTANT + 96;
}
