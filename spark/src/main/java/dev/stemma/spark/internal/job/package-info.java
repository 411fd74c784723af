/** The job: files are cut into shards between sentences, and each shard is one task. */
@NullMarked
package dev.stemma.spark.internal.job;

import org.jspecify.annotations.NullMarked;
