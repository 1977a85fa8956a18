/** Counts one record of each id, and takes it out again when a higher version comes. */
@Internal
@NullMarked
package dev.latecomer.version;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
