package dev.latecomer.aggregate;

import java.util.Iterator;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;

/** Merges the partial tallies of a group, each of which comes with its window. */
final class MergeTalliesFn<K, AccumT>
    extends CombineFn<
        KV<IntervalWindow, Tallies<K, AccumT>>, Tallies<K, AccumT>, Tallies<K, AccumT>> {
  private static final long serialVersionUID = 1;

  private final CombineFn<?, AccumT, ?> fn;
  private final Coder<Tallies<K, AccumT>> coder;

  MergeTalliesFn(CombineFn<?, AccumT, ?> fn, Coder<Tallies<K, AccumT>> coder) {
    this.fn = fn;
    this.coder = coder;
  }

  @Override
  public Tallies<K, AccumT> createAccumulator() {
    return new Tallies<>();
  }

  @Override
  public Tallies<K, AccumT> addInput(
      Tallies<K, AccumT> tallies, KV<IntervalWindow, Tallies<K, AccumT>> partial) {
    tallies.absorb(partial.getValue(), fn);
    return tallies;
  }

  @Override
  public Tallies<K, AccumT> mergeAccumulators(Iterable<Tallies<K, AccumT>> all) {
    Iterator<Tallies<K, AccumT>> rest = all.iterator();
    Tallies<K, AccumT> merged = rest.hasNext() ? rest.next() : createAccumulator();
    rest.forEachRemaining(other -> merged.absorb(other, fn));
    return merged;
  }

  // It must change nothing: a change made here survives in heap state and is lost on RocksDB.
  @Override
  public Tallies<K, AccumT> extractOutput(Tallies<K, AccumT> tallies) {
    return tallies;
  }

  @Override
  public Coder<Tallies<K, AccumT>> getAccumulatorCoder(
      CoderRegistry registry, Coder<KV<IntervalWindow, Tallies<K, AccumT>>> inputCoder) {
    return coder;
  }

  @Override
  public Coder<Tallies<K, AccumT>> getDefaultOutputCoder(
      CoderRegistry registry, Coder<KV<IntervalWindow, Tallies<K, AccumT>>> inputCoder) {
    return coder;
  }
}
