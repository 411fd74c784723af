/** Stemma's embedders and rerankers behind the interfaces of LangChain4j. */
@NullMarked
package dev.stemma.langchain4j;

import org.jspecify.annotations.NullMarked;
