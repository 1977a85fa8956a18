/** Seeded sample events. */
@Internal
@NullMarked
package dev.latecomer.generate;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
