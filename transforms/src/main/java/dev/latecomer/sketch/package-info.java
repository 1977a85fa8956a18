/**
 * Summaries of values, which the job and the library share. They use no randomness and no
 * approximate arithmetic that could differ between machines.
 */
@Internal
@NullMarked
package dev.latecomer.sketch;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
