/** Learns a segmenter from a treebank's tokens. */
@NullMarked
package dev.stemma.train.internal.segment;

import org.jspecify.annotations.NullMarked;
