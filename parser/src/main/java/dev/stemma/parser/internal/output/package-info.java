/** Sentences as JSON, and as drawings for the terminal and in SVG. */
@NullMarked
package dev.stemma.parser.internal.output;

import org.jspecify.annotations.NullMarked;
