/** What Avro and Parquet share: their rows as JSON, and the fields of those. */
@Internal
@NullMarked
package dev.latecomer.format.typed;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
