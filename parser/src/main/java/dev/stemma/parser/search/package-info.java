/** Finds patterns, phrases and triples in parsed sentences. */
@NullMarked
package dev.stemma.parser.search;

import org.jspecify.annotations.NullMarked;
