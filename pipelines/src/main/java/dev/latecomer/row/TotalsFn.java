package dev.latecomer.row;

import dev.latecomer.config.Aggregate;
import dev.latecomer.config.Columns;
import dev.latecomer.event.LaneEvent;
import java.math.BigDecimal;
import java.util.Iterator;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.jspecify.annotations.Nullable;

/** Exact decimal aggregates, whose results do not depend on the order of the events. */
public final class TotalsFn extends CombineFn<LaneEvent, Totals, Totals> {
  private static final long serialVersionUID = 1;

  private final Aggregate[] aggregates;

  public TotalsFn(Columns columns) {
    this.aggregates = columns.aggregates().toArray(Aggregate[]::new);
  }

  @Override
  public Totals createAccumulator() {
    return new Totals(new BigDecimal[aggregates.length]);
  }

  @Override
  public Totals addInput(Totals totals, LaneEvent input) {
    return add(totals, input.event().id(), input.event().values());
  }

  /** Adds an event, given its id and one value for each aggregated field. */
  public Totals add(Totals totals, String id, @Nullable BigDecimal[] values) {
    totals.count++;
    for (int i = 0; i < aggregates.length; i++) {
      include(
          totals,
          i,
          values[aggregates[i].valueIndex()],
          aggregates[i].kind() == Aggregate.Kind.AVG ? 1 : 0);
    }
    if (!id.isEmpty()) {
      totals.ids.add(id);
    }
    return totals;
  }

  /** Adds the other's events, and leaves the other as it was. */
  public Totals absorb(Totals totals, Totals other) {
    totals.count += other.count;
    for (int i = 0; i < aggregates.length; i++) {
      include(totals, i, other.values[i], other.divisors[i]);
    }
    if (!other.ids.isEmpty()) {
      totals.ids.addAll(other.ids);
    }
    return totals;
  }

  @Override
  public Totals mergeAccumulators(Iterable<Totals> all) {
    Iterator<Totals> rest = all.iterator();
    Totals merged = rest.hasNext() ? rest.next() : createAccumulator();
    while (rest.hasNext()) {
      absorb(merged, rest.next());
    }
    return merged;
  }

  @Override
  public Totals extractOutput(Totals totals) {
    return totals;
  }

  @Override
  public Coder<Totals> getAccumulatorCoder(CoderRegistry registry, Coder<LaneEvent> inputCoder) {
    return TotalsCoder.INSTANCE;
  }

  @Override
  public Coder<Totals> getDefaultOutputCoder(CoderRegistry registry, Coder<LaneEvent> inputCoder) {
    return TotalsCoder.INSTANCE;
  }

  private void include(Totals totals, int index, @Nullable BigDecimal value, long divisor) {
    if (value == null) {
      return;
    }
    BigDecimal soFar = totals.values[index];
    totals.divisors[index] += divisor;
    totals.values[index] =
        soFar == null
            ? value
            : switch (aggregates[index].kind()) {
              case SUM, AVG -> soFar.add(value);
              case MIN -> pick(soFar, value, value.compareTo(soFar));
              case MAX -> pick(soFar, value, soFar.compareTo(value));
            };
  }

  /** Between 1.0 and 1.00 the longer wins, whichever came first. */
  private static BigDecimal pick(BigDecimal soFar, BigDecimal value, int order) {
    return order < 0 || (order == 0 && value.scale() > soFar.scale()) ? value : soFar;
  }
}
