/** Distinct counts, percentiles, and first and last values. */
@Internal
@NullMarked
package dev.latecomer.aggregator;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
