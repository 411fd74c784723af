/** Enhanced graphs, and the steps between one and the edges that a model scores. */
@NullMarked
package dev.stemma.parser.internal.graph;

import org.jspecify.annotations.NullMarked;
