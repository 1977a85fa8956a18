/** Keeps the current rows in Redis. */
@Internal
@NullMarked
package dev.latecomer.sink.redis;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
