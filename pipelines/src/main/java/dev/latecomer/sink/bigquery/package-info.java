/** The BigQuery sink. */
@Internal
@NullMarked
package dev.latecomer.sink.bigquery;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
