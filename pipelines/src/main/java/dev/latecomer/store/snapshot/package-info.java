/** What a run leaves for the next: positions, watermarks and open windows. */
@Internal
@NullMarked
package dev.latecomer.store.snapshot;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
