/** Finds the implementations of each seam on the class path. */
@Internal
@NullMarked
package dev.latecomer.plugin;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
