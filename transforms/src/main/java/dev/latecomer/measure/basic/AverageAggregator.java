package dev.latecomer.measure.basic;

import com.google.auto.service.AutoService;
import dev.latecomer.measure.Accumulators;
import dev.latecomer.measure.Aggregator;
import dev.latecomer.plugin.Plugin;

/** The mean, rounded half-even to ten places only when it is printed. */
@AutoService(Plugin.class)
public record AverageAggregator() implements Aggregator {
  @Override
  public String name() {
    return "avg";
  }

  @Override
  public boolean hasState() {
    return true;
  }

  @Override
  public Accumulators create(int slots) {
    return new Averages(slots);
  }
}
