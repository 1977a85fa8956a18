/** Times and numbers, as people write them. */
@Internal
@NullMarked
package dev.latecomer.format.value;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
