/** When stateful steps wake, and where a job stops with windows open. */
@Internal
@NullMarked
package dev.latecomer.timer;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
