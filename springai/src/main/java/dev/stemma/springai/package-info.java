/** Stemma's embedders and rerankers behind the interfaces of Spring AI. */
@NullMarked
package dev.stemma.springai;

import org.jspecify.annotations.NullMarked;
