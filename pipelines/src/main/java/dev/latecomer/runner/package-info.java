/** The runner profile seam, and starting, watching and stopping a pipeline on any runner. */
@Internal
@NullMarked
package dev.latecomer.runner;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
