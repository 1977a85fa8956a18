/** Turning audit records back into corrected results. */
@Internal
@NullMarked
package dev.latecomer.reconcile;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
