/** Closes, the rows that they signed, and the adjustments to those. */
@Internal
@NullMarked
package dev.latecomer.store.signed;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
