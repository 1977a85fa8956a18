/**
 * Tables of Parquet files that always hold the current rows.
 *
 * <p>They are merged here by copy-on-write, because Delta Kernel only appends and not every Iceberg
 * reader applies equality deletes.
 */
@Internal
@NullMarked
package dev.latecomer.sink.table;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
