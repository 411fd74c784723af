/** Finds out how much of a model can be computed in int8. */
@NullMarked
package dev.stemma.parser.internal.precision;

import org.jspecify.annotations.NullMarked;
