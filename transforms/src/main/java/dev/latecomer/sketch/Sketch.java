package dev.latecomer.sketch;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;

/**
 * A summary of some values that can be merged. Its answer depends on the values alone, not on their
 * order.
 */
public interface Sketch<S extends Sketch<S>> {
  /** Adds the other's values, and leaves the other as it was. */
  void merge(S other);

  void write(ByteWriter out);

  /** Adds the values that {@link #write} wrote. */
  void read(ByteReader in);
}
