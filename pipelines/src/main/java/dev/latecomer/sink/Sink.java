package dev.latecomer.sink;

import dev.latecomer.config.Endpoint;
import dev.latecomer.config.SinkScheme;
import org.apache.beam.sdk.annotations.Internal;

/**
 * The sink seam: it writes rows to the URLs of one scheme. It is loaded by every job that has a
 * sink, so its client's classes belong in the transform that it returns.
 */
@Internal
public interface Sink extends SinkScheme {
  /** The destination has passed this scheme's checks. This opens no connection. */
  WriteRows write(Endpoint destination, Shape shape);
}
