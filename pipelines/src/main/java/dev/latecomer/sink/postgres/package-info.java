/** The PostgreSQL sink. */
@Internal
@NullMarked
package dev.latecomer.sink.postgres;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
