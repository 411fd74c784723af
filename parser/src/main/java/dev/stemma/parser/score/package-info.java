/**
 * Scores parses against gold data with the metrics of the official Universal Dependencies scorer.
 */
@NullMarked
package dev.stemma.parser.score;

import org.jspecify.annotations.NullMarked;
