package dev.stemma.parser.internal.segment;

import java.util.List;

/** A {@link Token} whose place in its document, if that is wanted, is in its MISC. */
record PlacedToken(
    String form, List<String> words, boolean spaceAfter, boolean endsSentence, String misc) {}
