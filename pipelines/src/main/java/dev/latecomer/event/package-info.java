/** A record once it has been read: an event, or the reason that it is not one. */
@Internal
@NullMarked
package dev.latecomer.event;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
