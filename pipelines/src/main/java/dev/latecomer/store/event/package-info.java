/** The events that a folder keeps beside its rows and its audit. */
@Internal
@NullMarked
package dev.latecomer.store.event;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
