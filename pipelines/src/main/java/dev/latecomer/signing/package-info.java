/** Signing a period. */
@Internal
@NullMarked
package dev.latecomer.signing;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
