/** Makes a snapshot of what a run left at its cut. */
@Internal
@NullMarked
package dev.latecomer.job.seal;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
