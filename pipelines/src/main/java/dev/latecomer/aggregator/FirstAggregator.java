package dev.latecomer.aggregator;

import com.google.auto.service.AutoService;
import dev.latecomer.measure.Accumulators;
import dev.latecomer.measure.Aggregator;
import dev.latecomer.plugin.Plugin;

/** The value of the earliest event that has one. */
@AutoService(Plugin.class)
public record FirstAggregator() implements Aggregator {
  @Override
  public String name() {
    return "first";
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
  public boolean printsItsInput() {
    return true;
  }

  @Override
  public Accumulators create(int slots) {
    return new FirstOrLast(slots, -1);
  }
}
