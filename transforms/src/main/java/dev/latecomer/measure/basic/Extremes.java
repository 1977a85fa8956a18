package dev.latecomer.measure.basic;

import dev.latecomer.columnar.DecimalColumn;

/** The smallest or largest values. Between 1.0 and 1.00 the longer wins, whichever came first. */
final class Extremes extends OneDecimal {
  private final int direction;

  Extremes(int slots, int direction) {
    super(slots);
    this.direction = direction;
  }

  @Override
  void include(int slot, DecimalColumn values, int row) {
    if (values.isNull(row)) {
      return;
    }
    int order = column.isNull(slot) ? 1 : direction * values.compare(row, column, slot);
    if (order > 0 || (order == 0 && values.places(row) > column.places(slot))) {
      column.set(slot, values, row);
    }
  }
}
