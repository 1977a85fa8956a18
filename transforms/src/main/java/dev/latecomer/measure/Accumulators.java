package dev.latecomer.measure;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A column of accumulators of one {@link Aggregator}, each in a numbered slot. */
public interface Accumulators {
  /** Adds empty slots, up to this many. */
  void resize(int slots);

  /** Adds the value in each of these rows to the slot at the same place in {@code slots}. */
  void add(Values values, int[] rows, int[] slots);

  /** Adds one of the other's slots, which stays as it is. The other is of the same aggregator. */
  void merge(int slot, Accumulators other, int otherSlot);

  void write(int slot, ByteWriter out);

  /** Fills an empty slot with what {@link #write} wrote. */
  void read(int slot, ByteReader in);

  /** The aggregate as it is printed: a {@code BigDecimal}, a {@code String}, or null for none. */
  @Nullable Object value(int slot);

  /**
   * The numbers and texts that a final row must store, if its aggregator {@linkplain
   * Aggregator#hasState has state}.
   */
  default List<?> state(int slot) {
    return List.of();
  }

  /** Fills an empty slot from a stored row that has a value. */
  void restore(int slot, Object value, List<?> state);
}
