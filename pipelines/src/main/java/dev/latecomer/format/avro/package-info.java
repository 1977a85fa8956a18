/** Avro files, and Avro messages with a schema registry. */
@Internal
@NullMarked
package dev.latecomer.format.avro;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
