package dev.latecomer.connector;

import java.io.Closeable;
import java.io.IOException;

/** Brings some lanes of one source their records. */
public interface SourceReader extends Closeable {
  /**
   * Gives the lanes up to this many records, without waiting long for any. The number never falls.
   */
  void poll(int most) throws IOException;

  /** Whether it is known that the lane has nothing waiting to be read. */
  default boolean hasNoBacklog(int lane) {
    return false;
  }
}
