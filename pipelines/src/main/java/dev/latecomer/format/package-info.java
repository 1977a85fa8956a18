/**
 * Bytes to events: the one place that finds records, fields, times and numbers, and detects how
 * they are written.
 */
@Internal
@NullMarked
package dev.latecomer.format;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
