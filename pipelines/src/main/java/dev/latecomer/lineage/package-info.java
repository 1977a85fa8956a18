/** Tells a catalog what each run and reconcile read, wrote and restated. */
@Internal
@NullMarked
package dev.latecomer.lineage;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
