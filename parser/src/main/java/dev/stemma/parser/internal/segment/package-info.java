/** From raw text to sentences, tokens and words, by a small model over characters. */
@NullMarked
package dev.stemma.parser.internal.segment;

import org.jspecify.annotations.NullMarked;
