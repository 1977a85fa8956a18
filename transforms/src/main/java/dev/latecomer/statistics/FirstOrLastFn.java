package dev.latecomer.statistics;

import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.values.TimestampedValue;
import org.jspecify.annotations.Nullable;

/** Keeps the earliest or the latest value, in a list of at most one. */
final class FirstOrLastFn<T> extends CombineFn<TimestampedValue<T>, List<TimestampedValue<T>>, T> {
  private static final long serialVersionUID = 1;

  private final Coder<T> coder;
  private final boolean isLast;

  FirstOrLastFn(Coder<T> coder, boolean isLast) {
    try {
      coder.verifyDeterministic();
    } catch (Coder.NonDeterministicException e) {
      throw new IllegalArgumentException(
          "first and last settle ties by the values' bytes, so they need a deterministic coder", e);
    }
    this.coder = coder;
    this.isLast = isLast;
  }

  @Override
  public List<TimestampedValue<T>> createAccumulator() {
    return List.of();
  }

  @Override
  public List<TimestampedValue<T>> addInput(
      List<TimestampedValue<T>> kept, TimestampedValue<T> rival) {
    return rival.getValue() != null
            && (kept.isEmpty() || (compare(rival, kept.get(0)) > 0) == isLast)
        ? List.of(rival)
        : kept;
  }

  private int compare(TimestampedValue<T> one, TimestampedValue<T> other) {
    int order = one.getTimestamp().compareTo(other.getTimestamp());
    try {
      return order != 0
          ? order
          : Arrays.compareUnsigned(
              CoderUtils.encodeToByteArray(coder, one.getValue()),
              CoderUtils.encodeToByteArray(coder, other.getValue()));
    } catch (CoderException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public List<TimestampedValue<T>> mergeAccumulators(Iterable<List<TimestampedValue<T>>> all) {
    List<TimestampedValue<T>> kept = List.of();
    for (List<TimestampedValue<T>> one : all) {
      kept = one.isEmpty() ? kept : addInput(kept, one.get(0));
    }
    return kept;
  }

  @Override
  public @Nullable T extractOutput(List<TimestampedValue<T>> kept) {
    return kept.isEmpty() ? null : kept.get(0).getValue();
  }

  @Override
  public Coder<List<TimestampedValue<T>>> getAccumulatorCoder(
      CoderRegistry registry, Coder<TimestampedValue<T>> input) {
    return ListCoder.of(TimestampedValue.TimestampedValueCoder.of(coder));
  }

  @Override
  public Coder<T> getDefaultOutputCoder(CoderRegistry registry, Coder<TimestampedValue<T>> input) {
    return NullableCoder.of(coder);
  }
}
