package dev.latecomer.aggregate;

import java.util.Arrays;
import org.apache.beam.sdk.transforms.Combine.CombineFn;

/** One key's accumulator, and the number of events in it. */
final class Tally<K, AccumT> {
  final K key;
  AccumT accumulator;
  long count;

  Tally(K key, AccumT accumulator, long count) {
    this.key = key;
    this.accumulator = accumulator;
    this.count = count;
  }

  static <K, AccumT> Tally<K, AccumT> empty(K key, CombineFn<?, AccumT, ?> fn) {
    return new Tally<>(key, fn.createAccumulator(), 0);
  }

  <InputT> void add(InputT input, CombineFn<? super InputT, AccumT, ?> fn) {
    accumulator = fn.addInput(accumulator, input);
    count++;
  }

  /** Adds the other's events, and leaves the other as it was. */
  void absorb(Tally<K, AccumT> other, CombineFn<?, AccumT, ?> fn) {
    accumulator = fn.mergeAccumulators(Arrays.asList(accumulator, other.accumulator));
    count += other.count;
  }
}
