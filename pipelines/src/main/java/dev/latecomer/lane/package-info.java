/** Lanes in a pipeline: their watermarks, receipts and checkpoints. */
@Internal
@NullMarked
package dev.latecomer.lane;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
