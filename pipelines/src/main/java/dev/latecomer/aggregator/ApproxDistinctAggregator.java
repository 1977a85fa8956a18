package dev.latecomer.aggregator;

import com.google.auto.service.AutoService;
import dev.latecomer.measure.Accumulators;
import dev.latecomer.measure.Aggregator;
import dev.latecomer.measure.Values;
import dev.latecomer.plugin.Plugin;
import dev.latecomer.sketch.HyperLogLog;
import java.math.BigDecimal;

/** The number of different values, within 2%. */
@AutoService(Plugin.class)
public record ApproxDistinctAggregator() implements Aggregator {
  @Override
  public String name() {
    return "approxDistinct";
  }

  @Override
  public boolean hasState() {
    return true;
  }

  @Override
  public boolean takesText() {
    return true;
  }

  @Override
  public Accumulators create(int slots) {
    return new SketchColumn<>(HyperLogLog::new, slots) {
      @Override
      void add(HyperLogLog sketch, Values values, int row) {
        values.identify(row, sketch::add);
      }

      @Override
      BigDecimal valueOf(HyperLogLog sketch) {
        return BigDecimal.valueOf(sketch.count());
      }
    };
  }
}
