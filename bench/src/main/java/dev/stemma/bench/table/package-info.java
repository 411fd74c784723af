/** The subjects of the table: all that a user can call, each with its inputs and its peers. */
@NullMarked
package dev.stemma.bench.table;

import org.jspecify.annotations.NullMarked;
