package dev.latecomer.combine;

import dev.latecomer.measure.Measure;
import java.util.Iterator;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;

/** Merges the partial tables of a shard, each of which comes with its window. */
final class MergeTablesFn
    extends CombineFn<KV<IntervalWindow, TotalsTable>, TotalsTable, TotalsTable> {
  private static final long serialVersionUID = 1L;

  private final List<Measure> measures;

  MergeTablesFn(List<Measure> measures) {
    this.measures = measures;
  }

  @Override
  public TotalsTable createAccumulator() {
    return new TotalsTable(measures);
  }

  @Override
  public TotalsTable addInput(TotalsTable table, KV<IntervalWindow, TotalsTable> partial) {
    table.merge(partial.getValue());
    return table;
  }

  @Override
  public TotalsTable mergeAccumulators(Iterable<TotalsTable> all) {
    Iterator<TotalsTable> rest = all.iterator();
    TotalsTable merged = rest.hasNext() ? rest.next() : createAccumulator();
    rest.forEachRemaining(merged::merge);
    return merged;
  }

  // It must change nothing: a change made here survives in heap state and is lost on RocksDB.
  @Override
  public TotalsTable extractOutput(TotalsTable table) {
    return table;
  }

  @Override
  public Coder<TotalsTable> getAccumulatorCoder(
      CoderRegistry registry, Coder<KV<IntervalWindow, TotalsTable>> input) {
    return TotalsTable.coder(measures);
  }

  @Override
  public Coder<TotalsTable> getDefaultOutputCoder(
      CoderRegistry registry, Coder<KV<IntervalWindow, TotalsTable>> input) {
    return TotalsTable.coder(measures);
  }
}
