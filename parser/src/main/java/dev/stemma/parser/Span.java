package dev.stemma.parser;

/**
 * Where a token stands in its raw text, in UTF-16 units, as {@link String#substring(int, int)}
 * counts, unless the input was read {@linkplain Input#withCodePointOffsets in code points}. In a
 * table, the text is one cell.
 *
 * @param start the offset of its first character
 * @param end the offset after its last
 */
public record Span(long start, long end) {}
