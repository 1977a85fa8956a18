/**
 * Summaries of values, which the job and the library share. They use no randomness and no
 * approximate arithmetic that could differ between machines.
 *
 * <p>That rules out KLL, which is random, and DDSketch, which chooses its buckets by floating-point
 * logarithms.
 */
@Internal
@NullMarked
package dev.latecomer.sketch;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
