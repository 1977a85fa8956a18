/** What the stores that keep one item for each key and window have in common. */
@Internal
@NullMarked
package dev.latecomer.sink.item;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
