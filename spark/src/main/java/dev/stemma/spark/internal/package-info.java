/** A parser on each executor, and the rows that it makes. */
@NullMarked
package dev.stemma.spark.internal;

import org.jspecify.annotations.NullMarked;
