/**
 * Bytes to events: the one place that finds records, fields, times and numbers, and detects how
 * they are written.
 */
@NullMarked
package dev.latecomer.format;

import org.jspecify.annotations.NullMarked;
