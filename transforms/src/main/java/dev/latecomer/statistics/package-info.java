/** Aggregates whose answers never depend on order, for a user's own pipeline. */
@NullMarked
package dev.latecomer.statistics;

import org.jspecify.annotations.NullMarked;
