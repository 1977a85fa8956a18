/** Aggregators, which keep their accumulators in columns. */
@Internal
@NullMarked
package dev.latecomer.measure;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
