/** What a GPU would be asked to do, counted with no card. */
@NullMarked
package dev.stemma.bench.counts;

import org.jspecify.annotations.NullMarked;
