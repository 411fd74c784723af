/** Training: {@link TrainingLoop} for any model, and {@link Training} for a parser. */
@NullMarked
package dev.stemma.train;

import org.jspecify.annotations.NullMarked;
