/** Corpus parsing on Apache Spark: a {@code Dataset} transformation, and a job for files. */
@NullMarked
package dev.stemma.spark;

import org.jspecify.annotations.NullMarked;
