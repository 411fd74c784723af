/** The rules of Universal Dependencies, and decoding that keeps to them. */
@NullMarked
package dev.stemma.parser.internal.ud;

import org.jspecify.annotations.NullMarked;
