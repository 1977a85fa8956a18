/** Storage in a local or mounted folder. */
@Internal
@NullMarked
package dev.latecomer.storage.local;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
