/** What readers record of their progress: receipts, the journal, and notices about files. */
@Internal
@NullMarked
package dev.latecomer.store.progress;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
