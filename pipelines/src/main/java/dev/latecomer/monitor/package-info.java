/** Watching a running job: progress, warnings, the canary and Prometheus metrics. */
@Internal
@NullMarked
package dev.latecomer.monitor;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
