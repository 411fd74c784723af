package dev.stemma.tensor.spi;

import java.util.List;

/**
 * One line of a formula.
 *
 * @param number a constant's bits, an input's place or a shift's length
 * @param operands the places of earlier lines
 */
public record Instruction(Primitive op, int number, List<Integer> operands) {}
