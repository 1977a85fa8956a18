package dev.latecomer.measure.basic;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.measure.Accumulators;
import dev.latecomer.measure.Values;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Accumulators that are a single decimal each, which is also what is printed. */
abstract class OneDecimal implements Accumulators {
  final DecimalColumn column;

  OneDecimal(int slots) {
    column = new DecimalColumn(slots);
  }

  abstract void include(int slot, DecimalColumn values, int row);

  @Override
  public void resize(int slots) {
    column.resize(slots);
  }

  @Override
  public void add(Values field, int[] rows, int[] slots) {
    DecimalColumn values = field.numbers();
    for (int i = 0; i < rows.length; i++) {
      include(slots[i], values, rows[i]);
    }
  }

  @Override
  public void merge(int slot, Accumulators other, int otherSlot) {
    include(slot, ((OneDecimal) other).column, otherSlot);
  }

  @Override
  public void write(int slot, ByteWriter out) {
    column.write(slot, out);
  }

  @Override
  public void read(int slot, ByteReader in) {
    column.read(slot, in);
  }

  @Override
  public @Nullable BigDecimal value(int slot) {
    return column.get(slot);
  }

  @Override
  public void restore(int slot, Object value, List<?> state) {
    column.set(slot, (BigDecimal) value);
  }
}
