package dev.latecomer.connector;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The records of one lane, in its order. */
public interface LaneReader extends Closeable {
  /** From one record up to this many, or null if there are none for now. */
  @Nullable Records read(int most) throws IOException;
}
