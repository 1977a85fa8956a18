/** Starting, watching and stopping a pipeline on each of the runners. */
@Internal
@NullMarked
package dev.latecomer.runner;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
