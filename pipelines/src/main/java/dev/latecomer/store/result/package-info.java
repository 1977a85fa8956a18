/** Reading result rows. */
@Internal
@NullMarked
package dev.latecomer.store.result;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
