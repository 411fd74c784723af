/** What the task models share: batching, labels, windows and their checkpoints' settings. */
@NullMarked
package dev.stemma.transformer.internal.task;

import org.jspecify.annotations.NullMarked;
