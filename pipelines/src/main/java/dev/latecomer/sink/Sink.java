package dev.latecomer.sink;

import dev.latecomer.config.Endpoint;
import dev.latecomer.config.SinkScheme;
import org.apache.beam.sdk.annotations.Internal;

/**
 * The sink seam: it writes rows to the URLs of one scheme. It is loaded by every job that has a
 * sink, so its client's classes belong in the destination that it returns.
 *
 * <p>A job uses plain clients, because it must know when a sink has its rows. {@code SendRows}
 * keeps KafkaIO, BigQueryIO and the waiting files of a lake table, because savepoints hold those
 * steps. A new sink serves it most simply by running its writer in a {@code WriteFn}.
 */
@Internal
public interface Sink extends SinkScheme {
  /** The endpoint has passed this scheme's checks. */
  Destination at(Endpoint endpoint, Shape shape);
}
