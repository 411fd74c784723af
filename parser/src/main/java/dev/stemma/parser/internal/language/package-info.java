/** Tells which language a text is in. */
@NullMarked
package dev.stemma.parser.internal.language;

import org.jspecify.annotations.NullMarked;
