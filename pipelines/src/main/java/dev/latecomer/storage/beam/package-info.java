/** Storage on Beam's file systems, such as gs://. */
@Internal
@NullMarked
package dev.latecomer.storage.beam;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
