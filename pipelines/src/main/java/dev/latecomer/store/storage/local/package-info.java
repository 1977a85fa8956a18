/** Storage in a local or mounted folder. */
@Internal
@NullMarked
package dev.latecomer.store.storage.local;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
