package dev.latecomer.source;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Some lanes of one source, and what brings them their records. */
interface Feed extends Closeable {
  /** A block stops growing at this size, whatever the number of records in it. */
  long MOST_BYTES = 4 << 20;

  List<Lane> lanes();

  /** Gives the lanes up to this many records, without waiting long for any. */
  void fill(Block block, int records, long now) throws IOException;

  /** Whether it is known that the lane has nothing waiting to be read. */
  default boolean hasNoBacklog(Lane lane) {
    return false;
  }
}
