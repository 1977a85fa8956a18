/** JSON Lines, arrays and wrapped records. */
@Internal
@NullMarked
package dev.latecomer.format.json;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
