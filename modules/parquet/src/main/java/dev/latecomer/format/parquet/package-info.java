/** Parquet files, read a column at a time. */
@Internal
@NullMarked
package dev.latecomer.format.parquet;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
