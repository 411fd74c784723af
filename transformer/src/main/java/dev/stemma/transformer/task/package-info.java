/** Embeddings, classifiers and taggers on published encoders, for use and for fine-tuning. */
@NullMarked
package dev.stemma.transformer.task;

import org.jspecify.annotations.NullMarked;
