package dev.latecomer.measure.basic;

import com.google.auto.service.AutoService;
import dev.latecomer.measure.Accumulators;
import dev.latecomer.measure.Aggregator;
import dev.latecomer.plugin.Plugin;

/** The largest value. */
@AutoService(Plugin.class)
public record MaxAggregator() implements Aggregator {
  @Override
  public String name() {
    return "max";
  }

  @Override
  public Accumulators create(int slots) {
    return new Extremes(slots, 1);
  }
}
