/** Watching a running job: progress, warnings, the canary and Prometheus metrics. */
@NullMarked
package dev.latecomer.monitor;

import org.jspecify.annotations.NullMarked;
