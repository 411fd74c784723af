package dev.stemma.parser.internal.segment;

import java.util.List;

/**
 * A token that the segmenter found.
 *
 * @param start where it begins in its text, as end is where it stops, in UTF-16 units
 * @param words several for a multiword token, and otherwise just its form
 */
public record Token(
    String form,
    List<String> words,
    int start,
    int end,
    boolean spaceAfter,
    boolean endsSentence) {}
