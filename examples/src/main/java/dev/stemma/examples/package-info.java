/** Small programs to read and run. {@code bin/example} starts them. */
@NullMarked
package dev.stemma.examples;

import org.jspecify.annotations.NullMarked;
