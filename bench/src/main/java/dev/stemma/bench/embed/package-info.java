/** Sentence embeddings against ONNX Runtime's Java binding. */
@NullMarked
package dev.stemma.bench.embed;

import org.jspecify.annotations.NullMarked;
