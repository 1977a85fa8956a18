/** Benchmarks that time Latecomer beside baselines in one run, and report ratios. */
@NullMarked
package dev.latecomer.benchmark;

import org.jspecify.annotations.NullMarked;
