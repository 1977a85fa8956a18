/** Sorting in bounded memory. */
@Internal
@NullMarked
package dev.latecomer.store.sort;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
