/** What a run writes for people to read. */
@NullMarked
package dev.stemma.train.internal.report;

import org.jspecify.annotations.NullMarked;
