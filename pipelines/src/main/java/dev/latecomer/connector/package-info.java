/** The seam for inputs: listing lanes, and reading one from a position. */
@Internal
@NullMarked
package dev.latecomer.connector;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
