/** The server under load, from another process. */
@NullMarked
package dev.stemma.bench.serve;

import org.jspecify.annotations.NullMarked;
