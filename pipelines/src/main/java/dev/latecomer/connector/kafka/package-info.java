/** Everything that knows Kafka's classes. */
@Internal
@NullMarked
package dev.latecomer.connector.kafka;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
