/** Tables of Parquet files that always hold the current rows. */
@Internal
@NullMarked
package dev.latecomer.sink.table;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
