/** Combines blocks of judged events for each key and window. This is the job's fast path. */
@Internal
@NullMarked
package dev.latecomer.combine;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
