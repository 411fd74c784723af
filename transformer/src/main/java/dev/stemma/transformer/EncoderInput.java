package dev.stemma.transformer;

import dev.stemma.autograd.Step;
import dev.stemma.tensor.Offsets;

/**
 * What a {@link Network} is to encode: sequences within its limits, end to end with no padding.
 *
 * @param step in which to compute. Its dropout follows the sequences
 * @param ids of all pieces
 * @param sequences where each sequence's pieces are
 * @param segments of all pieces, which transformers calls {@code token_type_ids}
 * @param hasSegments false if the caller gave none. They are then 0, and each sequence is one text
 */
@SuppressWarnings("ArrayRecordComponent") // They are made for one pass.
public record EncoderInput(
    Step step, int[] ids, Offsets sequences, int[] segments, boolean hasSegments) {}
