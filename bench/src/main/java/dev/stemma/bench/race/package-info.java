/** Rivals that stay warm and take turns, so that a shared host's moods fall on all alike. */
@NullMarked
package dev.stemma.bench.race;

import org.jspecify.annotations.NullMarked;
