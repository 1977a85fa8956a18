/** A record once it has been read: an event, or the reason that it is not one. */
@NullMarked
package dev.latecomer.event;

import org.jspecify.annotations.NullMarked;
