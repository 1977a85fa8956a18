/** A real Kafka broker on loopback, for tests, benchmarks and the demo. */
@NullMarked
package dev.latecomer.broker;

import org.jspecify.annotations.NullMarked;
