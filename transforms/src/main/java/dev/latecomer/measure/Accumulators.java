package dev.latecomer.measure;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.DecimalColumn;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A column of accumulators of one {@link Aggregator}, each in a numbered slot. */
public interface Accumulators {
  /** Adds empty slots, up to this many. */
  void resize(int slots);

  /** Adds the value in each of these rows to the slot at the same place in {@code slots}. */
  void add(DecimalColumn values, int[] rows, int[] slots);

  /** Adds one of the other's slots, which stays as it is. The other is of the same aggregator. */
  void merge(int slot, Accumulators other, int otherSlot);

  void write(int slot, ByteWriter out);

  /** Fills an empty slot with what {@link #write} wrote. */
  void read(int slot, ByteReader in);

  /** The aggregate as it is printed, or null if no event had a value for it. */
  @Nullable BigDecimal value(int slot);

  /** What a final row must store beside the value, so that more can be added later. */
  default List<BigDecimal> state(int slot) {
    return List.of();
  }

  /** Fills an empty slot from a stored row. A provisional row has a value and no state. */
  void restore(int slot, BigDecimal value, List<BigDecimal> state);
}
