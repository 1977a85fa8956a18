/** Merging small files. */
@Internal
@NullMarked
package dev.latecomer.store.compaction;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
