/** Layers, named parameters, initialisers, optimisers, schedules and LoRA. */
@NullMarked
package dev.stemma.nn;

import org.jspecify.annotations.NullMarked;
