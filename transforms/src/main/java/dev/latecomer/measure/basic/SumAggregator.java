package dev.latecomer.measure.basic;

import com.google.auto.service.AutoService;
import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.measure.Accumulators;
import dev.latecomer.measure.Aggregator;
import dev.latecomer.plugin.Plugin;

/** The exact sum, with as many places as its finest value. */
@AutoService(Plugin.class)
public record SumAggregator() implements Aggregator {
  @Override
  public String name() {
    return "sum";
  }

  @Override
  public Accumulators create(int slots) {
    return new OneDecimal(slots) {
      @Override
      void include(int slot, DecimalColumn values, int row) {
        column.add(slot, values, row);
      }
    };
  }
}
