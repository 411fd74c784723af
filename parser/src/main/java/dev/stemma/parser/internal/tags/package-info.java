/** Parts of speech, features and lemmas, as classes that a model can choose among. */
@NullMarked
package dev.stemma.parser.internal.tags;

import org.jspecify.annotations.NullMarked;
