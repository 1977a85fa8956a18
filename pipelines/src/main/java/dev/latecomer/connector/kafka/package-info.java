/** Kafka, as an input and as a sink. No other package knows its classes. */
@Internal
@NullMarked
package dev.latecomer.connector.kafka;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
