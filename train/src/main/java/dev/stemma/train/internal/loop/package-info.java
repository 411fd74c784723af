/** The training loop and its folder, for any model. Start with {@link EpochLoop}. */
@NullMarked
package dev.stemma.train.internal.loop;

import org.jspecify.annotations.NullMarked;
